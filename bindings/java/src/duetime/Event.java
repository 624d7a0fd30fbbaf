package duetime;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Something that happened to a timer or an instance.
 *
 * @param kind such as {@code fired}, {@code scheduled} or {@code rejected}
 * @param instance its id, or null for a start timer
 * @param timer its name, or null for a rejected command
 * @param keys every key of the event's JSON, such as {@code due} and {@code occurrence}
 */
public record Event(
    Instant at, String kind, String instance, String timer, Map<String, Object> keys) {
  static List<Event> listOf(Object json) {
    return Json.objects(json).stream().map(Event::of).toList();
  }

  private static Event of(Map<String, Object> keys) {
    Instant at = Instant.parse((String) keys.get("at"));
    String kind = (String) keys.get("event");
    return new Event(at, kind, (String) keys.get("instance"), (String) keys.get("timer"), keys);
  }
}

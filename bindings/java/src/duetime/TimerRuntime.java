package duetime;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Workflow instances and their timers, in memory. Threads take turns with it.
 *
 * <p>It has no clock of its own: after each call, ask for {@link #nextDeadline}, and {@link
 * #advance} when that comes.
 */
public final class TimerRuntime {
  private final Engine engine;
  private final Native handle;

  TimerRuntime(Engine engine, Native handle) {
    this.engine = engine;
    this.handle = handle;
  }

  /** Deploys the next version of the workflows in a timer file or BPMN. */
  public List<Event> deploy(String file, Instant now) {
    return Event.listOf(engine.ask(handle, "deploy", file, "now", now));
  }

  /**
   * Fires what is due, and handles a command such as {@code Map.of("do", "start", "instance",
   * "claim-17")}. A rejection is an event.
   */
  public List<Event> apply(Map<String, ?> command, Instant now) {
    return Event.listOf(engine.ask(handle, "apply", Json.write(List.of(command)), "now", now));
  }

  /** Fires what is due. */
  public List<Event> advance(Instant now) {
    return Event.listOf(engine.ask(handle, "advance", "", "now", now));
  }

  /** When the next timer is due. */
  public Optional<Instant> nextDeadline() {
    String due = (String) engine.ask(handle, "next_deadline", "");
    return Optional.ofNullable(due).map(Instant::parse);
  }

  /** A live instance with its activities and timers. */
  public Optional<Map<String, Object>> instance(String id) {
    return Optional.ofNullable(Json.object(engine.ask(handle, "instance", id)));
  }
}

package duetime;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * An error or a warning about {@code source.substring(start, end)}.
 *
 * @param code the stable name of its kind, such as {@code unknown-function}
 * @param help how to repair it
 * @param line from 1
 * @param column from 1
 * @param fix the repair where one is evident, or else null
 */
public record Diagnostic(
    boolean isError,
    String code,
    String message,
    String help,
    int start,
    int end,
    int line,
    int column,
    Fix fix)
    implements Serializable {

  /** An edit that is safe to apply: the text replaces what lies from start to end. */
  public record Fix(int start, int end, String text) implements Serializable {}

  static List<Diagnostic> listOf(Object json) {
    return Json.objects(json).stream().map(Diagnostic::of).toList();
  }

  private static Diagnostic of(Map<String, Object> json) {
    Map<String, Object> fix = Json.object(json.get("fix"));
    return new Diagnostic(
        json.get("severity").equals("error"),
        (String) json.get("code"),
        (String) json.get("message"),
        (String) json.get("help"),
        Json.integer(json.get("start")),
        Json.integer(json.get("end")),
        Json.integer(json.get("line")),
        Json.integer(json.get("column")),
        fix == null ? null : fixOf(fix));
  }

  private static Fix fixOf(Map<String, Object> json) {
    String text = (String) json.get("text");
    return new Fix(Json.integer(json.get("start")), Json.integer(json.get("end")), text);
  }
}

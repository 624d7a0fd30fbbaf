package duetime;

import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Checks and compiles expressions and timers. An engine never changes: each {@code with} gives
 * another. Any number of threads can use one at once.
 *
 * <pre>{@code
 * Rule rule = new Engine().compile("$Order/Total > 1000");
 * rule.evaluate(Map.of("Order", order));
 * }</pre>
 */
public final class Engine {
  private final Map<String, Object> options;
  private final Map<String, Function<List<Object>, ?>> functions;

  /** An expression's type, which is null for other texts, and every error and warning. */
  public record Checked(String type, List<Diagnostic> diagnostics) {}

  /** What a scenario gave: its events, and the timeline as an SVG document. */
  public record Simulation(List<Event> events, String svg) {}

  /** An engine with no schema, which takes types from each context's values. */
  public Engine() {
    this(Map.of(), Map.of());
  }

  private Engine(Map<String, Object> options, Map<String, Function<List<Object>, ?>> functions) {
    this.options = options;
    this.functions = functions;
  }

  /** Takes a schema in TOML or JSON, or a JSON Schema. */
  public Engine withSchema(String schema) {
    return withOption("schema", schema);
  }

  /**
   * Sets {@code rounding}, {@code firstDayOfWeek}, {@code lenientDates}, {@code locale}, {@code
   * weekdays}, {@code zone} or {@code limits}.
   */
  public Engine withOption(String name, Object value) {
    return new Engine(plus(options, name, value), functions);
  }

  /** Supplies a file that a timer file names, such as a schema or holidays. */
  public Engine withFile(String name, String text) {
    return withEntry("files", name, text);
  }

  /** Adds a function whose types the schema declares. It gets values as a rule gives them. */
  public Engine withFunction(String name, Function<List<Object>, ?> function) {
    return new Engine(withEntry("functions", name, null).options, plus(functions, name, function));
  }

  /** Adds a function with its types as a schema spells them, such as "DateTime". */
  public Engine withFunction(
      String name, List<String> params, String returns, Function<List<Object>, ?> function) {
    Map<String, Object> types = Map.of("params", List.copyOf(params), "returns", returns);
    return withFunction(name, function).withEntry("functions", name, types);
  }

  /**
   * Compiles an expression once, to evaluate it often.
   *
   * @throws DuetimeException with every error
   */
  public Rule compile(String expression) {
    return new Rule(Native.create("rule", query(expression)), functions);
  }

  /** Finds an expression's type, and every error and warning. */
  public Checked check(String expression) {
    return check(expression, null);
  }

  /** The same, for an expression that must give this type. */
  public Checked check(String expression, String type) {
    Map<String, Object> answer = Json.object(ask(Native.NONE, "check", expression, "type", type));
    return new Checked((String) answer.get("type"), Diagnostic.listOf(answer.get("diagnostics")));
  }

  /** Finds every error and warning in a timer file or BPMN. */
  public List<Diagnostic> checkFile(String file) {
    return Diagnostic.listOf(Json.object(ask(Native.NONE, "compile", file)).get("diagnostics"));
  }

  /** Evaluates once, and draws the value of each part that was reached. */
  public String explain(String expression, Map<String, ?> context, Instant now, ZoneId zone) {
    Object[] more = {"context", Json.write(context), "now", now, "zone", zone};
    return (String) Json.object(ask(Native.NONE, "explain", expression, more)).get("tree");
  }

  /** When a duration, date, cycle or cron line fires if it is armed at that moment. */
  public List<Instant> next(String timer, Instant from, ZoneId zone, int count) {
    Object answer = ask(Native.NONE, "next", timer, "now", from, "zone", zone, "count", count);
    List<?> times = (List<?>) Json.object(answer).get("times");
    return times.stream().map(time -> Instant.parse((String) time)).toList();
  }

  /** Plays JSON Lines of commands against a timer file or BPMN. */
  public Simulation simulate(String file, String scenario) {
    var answer = Json.object(ask(Native.NONE, "simulate", file, "scenario", scenario));
    return new Simulation(Event.listOf(answer.get("events")), (String) answer.get("svg"));
  }

  /** A runtime in memory, with nothing deployed. */
  public TimerRuntime runtime() {
    return new TimerRuntime(this, Native.create("runtime", query("")));
  }

  /** The calendar that the keys of a calendar's table in a timer file describe. */
  public WorkingCalendar calendar(String keys) {
    return calendar(keys, null);
  }

  /** The calendar of that name in a timer file. */
  public WorkingCalendar calendar(String file, String name) {
    return new WorkingCalendar(Native.create("calendar", query(file, "calendar", name)));
  }

  /** The last arguments alternate keys and values. */
  Object ask(Native handle, String name, String text, Object... more) {
    return Native.with(functions, () -> handle.ask(name, query(text, more)));
  }

  private Map<String, Object> query(String text, Object... more) {
    Map<String, Object> query = plus(options, "text", text);
    for (int index = 0; index < more.length; index += 2) {
      if (more[index + 1] != null) {
        query.put((String) more[index], more[index + 1]);
      }
    }
    return query;
  }

  private Engine withEntry(String option, String key, Object value) {
    Map<String, Object> entries = Json.object(options.getOrDefault(option, Map.of()));
    return withOption(option, plus(entries, key, value));
  }

  private static <T> Map<String, T> plus(Map<String, T> map, String key, T value) {
    Map<String, T> larger = new HashMap<>(map);
    larger.put(key, value);
    return larger;
  }
}

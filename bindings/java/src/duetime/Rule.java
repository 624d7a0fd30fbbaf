package duetime;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A compiled expression. Any number of threads can evaluate it at once. */
public final class Rule {
  private final Native compiled;
  private final Map<String, Function<List<Object>, ?>> functions;
  private final List<Diagnostic> warnings;
  private final String[] keys;
  private final int[] owners;
  private final int[] inputs;
  private final boolean[] isWhole;

  Rule(Native compiled, Map<String, Function<List<Object>, ?>> functions) {
    this.compiled = compiled;
    this.functions = functions.isEmpty() ? null : functions;
    Map<String, Object> info = Json.object(compiled.ask("info", Map.of()));
    warnings = Diagnostic.listOf(info.get("warnings"));
    List<Map<String, Object>> members = Json.objects(info.get("members"));
    keys = new String[members.size()];
    owners = new int[keys.length];
    for (int index = 0; index < keys.length; index++) {
      // A map's key is most often a literal, and then equal at first sight.
      keys[index] = ((String) members.get(index).get("key")).intern();
      owners[index] = Json.integer(members.get(index).get("owner"));
    }
    List<?> pairs = (List<?>) info.get("inputs");
    inputs = new int[pairs.size()];
    isWhole = new boolean[inputs.length];
    for (int index = 0; index < inputs.length; index++) {
      inputs[index] = Json.integer(((List<?>) pairs.get(index)).get(0));
      isWhole[index] = (Boolean) ((List<?>) pairs.get(index)).get(1);
    }
  }

  /** What is valid, but almost surely not meant. */
  public List<Diagnostic> warnings() {
    return warnings;
  }

  /** Its value with no variables, at present and in UTC. */
  public Object evaluate() {
    return evaluate(null);
  }

  /** Its value at present and in UTC. */
  public Object evaluate(Object context) {
    return evaluate(context, null, null);
  }

  /**
   * Its value: a Boolean, Long, BigDecimal, String, Instant, Map or List, or null for empty.
   *
   * @param context the variables, as a map, a record, a bean or JSON text. Only the members that
   *     the expression reads are touched.
   * @param now the present, or null for the clock's
   * @param zone the zone, or null for UTC
   * @throws DuetimeException where Mendix fails too, and for a value of the wrong type
   */
  public Object evaluate(Object context, Instant now, ZoneId zone) {
    Packed input = Packed.borrow();
    try {
      input.write(zone == null ? null : Members.zoneName(zone), false);
      input.write(now, false);
      if (context instanceof String json) {
        input.writeJson(json);
      } else {
        fetch(context, input);
      }
      return functions == null
          ? compiled.evaluate(input)
          : Native.with(functions, () -> compiled.evaluate(input));
    } finally {
      input.giveBack();
    }
  }

  private void fetch(Object context, Packed input) {
    Object[] found = new Object[keys.length + 1];
    found[0] = context;
    for (int index = 0; index < keys.length; index++) {
      found[index + 1] = Members.get(found[owners[index]], keys[index]);
    }
    for (int index = 0; index < inputs.length; index++) {
      input.write(found[inputs[index]], isWhole[index]);
    }
  }
}

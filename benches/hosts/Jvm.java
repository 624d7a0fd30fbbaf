import duetime.Engine;
import duetime.Rule;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.jexl3.JexlBuilder;
import org.apache.commons.jexl3.MapContext;
import org.mvel2.MVEL;
import org.mvel2.optimizers.OptimizerFactory;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The jar beside MVEL, JEXL and SpEL, on Java's own maps. {@code run} starts it. */
public class Jvm {
  private static final String UNTYPED = "duetime, no schema";
  private static final List<Map<String, Object>> CONTEXTS = new ArrayList<>();
  private static Object sink;

  /** Takes the path of the workloads. */
  public static void main(String[] args) throws Exception {
    long began = System.nanoTime();
    Rule read = new Engine().compile("$suite");
    report("+ start-up", UNTYPED, System.nanoTime() - began);
    String text = Files.readString(Path.of(args[0]));
    Map<String, Object> suite = interned(read.evaluate("{\"suite\":" + text + "}"));
    Engine typed = new Engine().withSchema(text.replaceAll("(?s).*\"schema\": (.*?),\n.*", "$1"));
    Instant now = Instant.parse((String) suite.get("now"));
    for (Object given : (List<?>) suite.get("contexts")) {
      Map<String, Object> context = interned(given);
      Map<String, Object> order = interned(context.get("Order"));
      order.put("Due", Instant.parse((String) order.get("Due")));
      context.putAll(Map.of("Order", order, "now", now));
      context.putAll(Map.of("twoDays", Duration.ofDays(2), "twoWeeks", Duration.ofDays(14)));
      CONTEXTS.add(context);
    }
    // Debian's MVEL cannot generate byte code for this JVM.
    OptimizerFactory.setDefaultOptimizer("reflective");
    List<?> workloads = (List<?>) suite.get("workloads");
    for (Object workload : workloads) {
      measure(interned(workload), typed, now);
    }

    String first = (String) interned(workloads.get(0)).get("mendix");
    String theirs = (String) interned(workloads.get(0)).get("java");
    report("+ compiling", UNTYPED, time(context -> new Engine().compile(first), 500));
    report("+ compiling", "MVEL", time(context -> MVEL.compileExpression(theirs), 500));
    Map<String, Object> large = new HashMap<>(CONTEXTS.get(0));
    for (int count = 0; count < 10_000; count++) {
      large.put("Key" + count, Map.of("n", count));
    }
    Rule rule = new Engine().compile(first);
    report("+ 10,000 unread members", UNTYPED, time(context -> rule.evaluate(large), 10_000));
  }

  private static void measure(Map<String, Object> workload, Engine engine, Instant now) {
    String source = (String) workload.get("java");
    ZoneId zone = ZoneId.of((String) workload.get("zone"));
    Rule typed = engine.compile((String) workload.get("mendix"));
    Rule untyped = new Engine().compile((String) workload.get("mendix"));
    Map<String, Function<Map<String, Object>, Object>> subjects = new LinkedHashMap<>();
    subjects.put("duetime", context -> typed.evaluate(context, now, zone));
    subjects.put(UNTYPED, context -> untyped.evaluate(context, now, zone));
    Object mvel = MVEL.compileExpression(source);
    subjects.put("MVEL", context -> MVEL.executeExpression(mvel, context));
    var jexl = new JexlBuilder().cache(16).create().createExpression(source);
    subjects.put("JEXL", context -> jexl.evaluate(new MapContext(context)));
    // SpEL indexes maps, from the root in an argument too.
    String indexed =
        source
            .replaceAll("\\b(Order|Customer|WorkflowContext|now|twoDays|twoWeeks)(?=[.)])", "#root['$1']")
            .replaceAll("\\.([A-Z]\\w*|isVIPUser)", "['$1']");
    var spel = new SpelExpressionParser().parseExpression(indexed);
    var shared = new StandardEvaluationContext();
    subjects.put("SpEL", context -> spel.getValue(shared, context));
    subjects.forEach(
        (subject, run) -> {
          CONTEXTS.forEach(context -> agree(subjects.get("duetime").apply(context), run.apply(context)));
          report((String) workload.get("name"), subject, time(run, 10_000));
        });
  }

  /** SpEL divides to the scale of its operands. */
  private static void agree(Object ours, Object theirs) {
    boolean isClose =
        ours instanceof BigDecimal number
            && Math.abs(number.doubleValue() - ((Number) theirs).doubleValue()) < 0.1;
    if (!isClose && !ours.equals(theirs)) {
      throw new IllegalStateException(ours + " is not " + theirs);
    }
  }

  /** The best of many batches, each over all the contexts in turn. */
  private static double time(Function<Map<String, Object>, Object> run, int count) {
    long best = Long.MAX_VALUE;
    for (int batch = 0; batch < 40; batch++) {
      long began = System.nanoTime();
      for (int index = 0; index < count; index++) {
        sink = run.apply(CONTEXTS.get(index % CONTEXTS.size()));
      }
      best = Math.min(best, System.nanoTime() - began);
    }
    return (double) best / count;
  }

  /** A copy whose keys are as literals would be. */
  private static Map<String, Object> interned(Object map) {
    Map<String, Object> copy = new HashMap<>();
    ((Map<?, ?>) map)
        .forEach((key, it) -> copy.put(((String) key).intern(), it instanceof Map ? interned(it) : it));
    return copy;
  }

  private static void report(String workload, String subject, double ns) {
    String line = "{\"workload\": \"%s\", \"subject\": \"%s\", \"ns\": %d}%n";
    System.out.printf(line, workload, subject, Math.round(ns));
  }
}

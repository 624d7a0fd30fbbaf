import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import duetime.Diagnostic;
import duetime.DuetimeException;
import duetime.Engine;
import duetime.Event;
import duetime.Rule;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.Test;

/** The jar as its users call it. */
public class DuetimeTest {
  private static final Engine ENGINE = new Engine();
  private static final String FILE =
      "workflow = 'W'\ntimers.remind = { attached_to = 'review', after = '2 hours' }";

  private record Order(BigDecimal total, List<Object> lines, boolean isVip) {}

  private static class Bean {
    public final List<Object> lines = List.of(Map.of(), Map.of());

    public BigDecimal getTotal() {
      return new BigDecimal("0.10");
    }

    public boolean isVip() {
      return true;
    }

    public String getBroken() {
      throw new IllegalStateException("touched");
    }

    public String delete() {
      throw new AssertionError("called");
    }
  }

  private static Object value(String expression, Object... keysAndValues) {
    Map<Object, Object> context = new HashMap<>();
    for (int index = 0; index < keysAndValues.length; index += 2) {
      context.put(keysAndValues[index], keysAndValues[index + 1]);
    }
    return ENGINE.compile(expression).evaluate(context);
  }

  private static Instant march(int day, int hour) {
    return LocalDate.of(2027, 3, day).atTime(hour, 0).toInstant(ZoneOffset.UTC);
  }

  private static DuetimeException failure(Runnable run) {
    return assertThrows(DuetimeException.class, run::run);
  }

  @Test
  public void theExpressionVectorsHold() throws Exception {
    int count = 0;
    for (String name : List.of("documented", "jdk", "zone-rules", "locales")) {
      Path file = Path.of(System.getenv("DUETIME_VECTORS"), name + ".jsonl");
      for (String line : Files.readAllLines(file)) {
        holds(line);
        count++;
      }
    }
    assertTrue(count > 2000);
  }

  private static void holds(String line) throws Exception {
    // The jar itself reads each case, and writes its schema as JSON again.
    var it = (Map<?, ?>) ENGINE.compile("$case").evaluate("{\"case\":" + line + "}");
    var write = Class.forName("duetime.Json").getDeclaredMethod("write", Object.class);
    write.setAccessible(true);
    Object schema = it.get("schema");
    var engine = schema == null ? ENGINE : ENGINE.withSchema((String) write.invoke(null, schema));
    Instant now = it.get("now") instanceof String text ? Instant.parse(text) : null;
    ZoneId zone = it.get("zone") instanceof String name ? ZoneId.of(name) : null;
    try {
      Object got = engine.compile((String) it.get("expr")).evaluate(it.get("context"), now, zone);
      var want = (Map<?, ?>) it.get("want");
      if (want.get("type").equals("Decimal")) {
        var number = new BigDecimal((String) want.get("value"));
        assertEquals(line, 0, number.compareTo((BigDecimal) got));
      } else if (want.get("type").equals("DateTime")) {
        assertEquals(line, Instant.parse((String) want.get("value")), got);
      } else {
        assertEquals(line, want.get("value"), got);
      }
    } catch (DuetimeException failure) {
      assertEquals(line + failure, it.get("error"), failure.stage());
    }
  }

  @Test
  public void theVipExpressionGivesBothAnswers() {
    Rule rule =
        ENGINE.compile(
            "if $Order/isVip then addDays([%CurrentDateTime%], 2)"
                + " else addDays([%CurrentDateTime%], 3)");
    ZoneId zone = ZoneId.of("Europe/Amsterdam");
    assertEquals(march(29, 10), rule.evaluate(Map.of("Order", new Bean()), march(27, 11), zone));
    var plain = new Order(null, null, false);
    assertEquals(march(30, 10), rule.evaluate(Map.of("Order", plain), march(27, 11), zone));
  }

  @Test
  public void mapsRecordsAndBeansAreContexts() {
    var record = new Order(new BigDecimal("0.10"), new Bean().lines, true);
    var map = Map.of("Total", 0.1, "Lines", new Object[] {Map.of(), Map.of()});
    for (Object order : List.of(record, new Bean(), map, Optional.of(map))) {
      var got = (BigDecimal) value("$Order/Total * 3 + length($Order/Lines)", "Order", order);
      assertEquals(0, got.compareTo(new BigDecimal("2.3")));
    }
    var whole = Map.of("total", new BigDecimal("0.10"), "lines", record.lines, "isVip", true);
    assertEquals(whole, value("$Order", "Order", record));
  }

  @Test
  public void onlyGettersAreCalledAndOnlyThoseThatAreRead() {
    Bean bean = new Bean();
    assertEquals(true, value("$b != empty and $b/delete = empty and $b/Class = empty", "b", bean));
    assertEquals("touched", failure(() -> value("$b/Broken", "b", bean)).getCause().getMessage());
  }

  @Test
  public void valuesKeepTheirMeaning() {
    assertEquals(true, value("$day = Week.Day.MONDAY", "day", DayOfWeek.MONDAY));
    assertEquals(7L, value("$a + $b", "a", (short) 3, "b", BigInteger.valueOf(4)));
    assertEquals(new BigDecimal("0.3"), value("$a + 0.2", "a", 0.1f));
    assertEquals(new BigDecimal("100001"), value("$a + 1", "a", new BigDecimal("1E+5")));
    assertNull(value("$missing"));
    var offset = march(1, 0).atOffset(ZoneOffset.ofHours(2));
    for (Object date : List.of(Date.from(march(1, 0)), offset, LocalDate.of(2027, 3, 1))) {
      assertEquals(march(2, 0), value("addDays($d, 1)", "d", date));
    }
    Rule midnight = ENGINE.compile("[%BeginOfCurrentDay%]");
    assertEquals(march(1, 22), midnight.evaluate(null, march(2, 9), ZoneOffset.ofHours(2)));
    String text = "é😀\0".repeat(20_000);
    assertEquals(text + text + text, value("$s + $s + $s", "s", text));
  }

  @Test
  public void failuresNameTheirPlace() {
    String text = "'😀' + addDay($Due, 2)";
    Diagnostic found = failure(() -> ENGINE.compile(text)).diagnostics().get(0);
    assertEquals("addDay", text.substring(found.start(), found.end()));
    assertEquals("addDays", found.fix().text());
    assertTrue(ENGINE.explain("$a * 2 + 1", Map.of("a", 21), null, null).contains("42"));
    assertEquals(List.of(found), ENGINE.check(text).diagnostics());
    assertTrue(failure(() -> value("$a/b", "a", 5)).getMessage().contains("`$a/b` in the context"));
    assertTrue(failure(() -> value("$a", "a", Double.NaN)).getMessage().contains("finite"));
    Map<String, Object> circle = new HashMap<>();
    circle.put("self", circle);
    assertTrue(failure(() -> value("$a", "a", circle)).getMessage().contains("holds itself"));
  }

  @Test
  public void whatFunctionsThrowIsTheCause() {
    var thrown = new IllegalStateException("no");
    Engine engine =
        ENGINE
            .withSchema("[functions]\nfail = { returns = 'Boolean' }")
            .withFunction(
                "fail",
                arguments -> {
                  throw thrown;
                });
    assertSame(thrown, failure(() -> engine.compile("fail()").evaluate()).getCause());
  }

  @Test
  public void threadsShareRulesWhoseFunctionsEvaluate() {
    Rule inner = ENGINE.compile("$n * 2");
    Engine engine =
        ENGINE.withFunction(
            "twice", List.of("Integer"), "Integer", all -> inner.evaluate(Map.of("n", all.get(0))));
    String deep = "(0 + ".repeat(98) + "twice($n) + $n" + ")".repeat(98);
    Rule shared = engine.compile(deep);
    LongStream.range(0, 20_000)
        .parallel()
        .forEach(
            n -> {
              Rule rule = n % 1000 == 0 ? engine.compile(deep) : shared;
              assertEquals(3 * n, rule.evaluate(Map.of("n", n)));
            });
  }

  @Test
  public void schedulesAndCalendarsGiveTimes() {
    assertEquals(
        List.of(march(22, 8), march(29, 7)),
        ENGINE.next("0 9 * * MON", march(20, 0), ZoneId.of("Europe/Amsterdam"), 2));
    var office = ENGINE.calendar("hours = { mon-fri = '09:00-17:00' }\nholidays = ['2027-03-08']");
    assertEquals(march(9, 10), office.add(march(5, 16), Duration.ofHours(2)));
    assertEquals(Duration.ofHours(2), office.between(march(5, 16), march(9, 10)));
    assertTrue(office.isOpen(march(9, 10)) && !office.isOpen(march(8, 10)));
  }

  @Test
  public void theRuntimeAndTheSimulationFire() {
    var runtime = ENGINE.runtime();
    runtime.deploy(FILE, march(1, 9));
    runtime.apply(Map.of("do", "start", "instance", "a"), march(1, 9));
    runtime.apply(Map.of("do", "enter", "instance", "a", "activity", "review"), march(1, 9));
    assertEquals(Optional.of(march(1, 11)), runtime.nextDeadline());
    Event fired = runtime.advance(march(1, 11)).get(0);
    assertEquals("fired a remind", String.join(" ", fired.kind(), fired.instance(), fired.timer()));
    String scenario =
        String.join(
                "\n",
                "{'at': '2027-03-01T09:00', 'do': 'start', 'instance': 'a'}",
                "{'at': '2027-03-01T09:00', 'do': 'enter', 'instance': 'a', 'activity': 'review'}",
                "{'at': '2027-03-02', 'do': 'advance'}")
            .replace('\'', '"');
    assertEquals(fired, ENGINE.simulate(FILE, scenario).events().get(1));
  }
}

package duetime;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.TemporalAmount;

/** Working hours and holidays. Any number of threads can use it at once. */
public final class WorkingCalendar {
  private final Engine engine = new Engine();
  private final Native handle;

  WorkingCalendar(Native handle) {
    this.handle = handle;
  }

  /** A Duration counts open time, and the days of a Period working days. */
  public Instant add(Instant start, TemporalAmount amount) {
    return Instant.parse((String) engine.ask(handle, "add", amount.toString(), "now", start));
  }

  /** The same, backwards. */
  public Instant subtract(Instant end, TemporalAmount amount) {
    return Instant.parse((String) engine.ask(handle, "subtract", amount.toString(), "now", end));
  }

  /** The open time between two moments. It is negative if the end comes first. */
  public Duration between(Instant start, Instant end) {
    return Duration.ofMillis((Long) engine.ask(handle, "between", end.toString(), "now", start));
  }

  /** Whether it is open at that moment. */
  public boolean isOpen(Instant at) {
    return (Boolean) engine.ask(handle, "is_open", "", "now", at);
  }
}

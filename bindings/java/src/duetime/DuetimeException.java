package duetime;

import java.util.List;
import java.util.Map;

/** Why there is no result. If one of your functions or getters threw, that is its cause. */
public final class DuetimeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String stage;
  private final List<Diagnostic> diagnostics;

  DuetimeException(Map<String, Object> failure) {
    super(
        (failure.get("line") == null ? "" : "line " + failure.get("line") + ": ")
            + failure.get("message"));
    stage = (String) failure.get("error");
    diagnostics = Diagnostic.listOf(failure.get("diagnostics"));
  }

  DuetimeException(String message, Throwable cause) {
    super(message);
    if (cause != null) {
      initCause(cause);
    }
    stage = "runtime";
    diagnostics = List.of();
  }

  /** Where it went wrong: "request", "compile", "runtime" or "scenario". */
  public String stage() {
    return stage;
  }

  /** The errors in the expression or the file. */
  public List<Diagnostic> diagnostics() {
    return diagnostics;
  }
}

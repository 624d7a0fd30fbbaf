package duetime;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes queries and reads answers, since the jar may have no dependency. */
final class Json {
  private static final int MOST_DEPTH = 128;

  private final String text;
  private int at;

  private Json(String text) {
    this.text = text;
  }

  static String write(Object value) {
    StringBuilder out = new StringBuilder();
    write(value, out, 0);
    return out.toString();
  }

  private static void write(Object given, StringBuilder out, int depth) {
    if (depth > MOST_DEPTH) {
      throw new DuetimeException("an object nests too deeply, or holds itself", null);
    }
    Object value = Members.plain(given);
    String separator = "";
    if (value instanceof String || value instanceof Instant) {
      quote(value.toString(), out);
    } else if (value instanceof Double number && !Double.isFinite(number)) {
      throw new DuetimeException(number + " is not a finite number", null);
    } else if (value == null || Members.isScalar(value)) {
      out.append(value);
    } else if (value instanceof Collection<?> items) {
      out.append('[');
      for (Object item : items) {
        write(item, out.append(separator), depth + 1);
        separator = ",";
      }
      out.append(']');
    } else {
      out.append('{');
      for (var member : (value instanceof Map<?, ?> map ? map : Members.all(value)).entrySet()) {
        quote(String.valueOf(member.getKey()), out.append(separator));
        write(member.getValue(), out.append(':'), depth + 1);
        separator = ",";
      }
      out.append('}');
    }
  }

  private static void quote(String text, StringBuilder out) {
    out.append('"');
    for (int index = 0; index < text.length(); index++) {
      char next = text.charAt(index);
      if (next < ' ' || next == '"' || next == '\\') {
        out.append("\\u00").append(Character.forDigit(next >> 4, 16));
        out.append(Character.forDigit(next & 15, 16));
      } else {
        out.append(next);
      }
    }
    out.append('"');
  }

  /** Reads JSON that the library has written or checked. A number is a Long or a BigDecimal. */
  static Object read(String text) {
    return new Json(text).value();
  }

  @SuppressWarnings("unchecked")
  static Map<String, Object> object(Object read) {
    return (Map<String, Object>) read;
  }

  static List<Map<String, Object>> objects(Object read) {
    return ((List<?>) read).stream().map(Json::object).toList();
  }

  static int integer(Object read) {
    return ((Long) read).intValue();
  }

  /** The next character that matters: commas and colons do not, in sound JSON. */
  private char peek() {
    while (" \t\r\n,:".indexOf(text.charAt(at)) >= 0) {
      at++;
    }
    return text.charAt(at);
  }

  private Object value() {
    char first = peek();
    int start = at++;
    if (first == '"') {
      return string();
    } else if (first == '[') {
      List<Object> items = new ArrayList<>();
      while (peek() != ']') {
        items.add(value());
      }
      at++;
      return items;
    } else if (first == '{') {
      Map<Object, Object> members = new LinkedHashMap<>();
      while (peek() != '}') {
        members.put(value(), value());
      }
      at++;
      return members;
    }
    while (at < text.length() && " \t\r\n,]}".indexOf(text.charAt(at)) < 0) {
      at++;
    }
    return switch (first) {
      case 'n' -> null;
      case 't', 'f' -> first == 't';
      default -> number(new BigDecimal(text.substring(start, at)));
    };
  }

  private static Object number(BigDecimal number) {
    boolean isLong = number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE;
    return isLong ? (Object) number.longValue() : number;
  }

  private String string() {
    StringBuilder out = new StringBuilder();
    for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
      if (next != '\\') {
        out.append(next);
      } else if (text.charAt(at++) == 'u') {
        out.append((char) Integer.parseInt(text, at, at += 4, 16));
      } else {
        out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at - 1))));
      }
    }
    return out.toString();
  }
}

package duetime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Collection;

/** Values as bytes, in the form that src/api/packed.rs describes. */
final class Packed {
  private static final byte EMPTY = 0;
  private static final byte FALSE = 1;
  private static final byte TRUE = 2;
  private static final byte INTEGER = 3;
  private static final byte FLOAT = 4;
  private static final byte DECIMAL = 5;
  private static final byte TEXT = 6;
  private static final byte INSTANT = 7;
  private static final byte OBJECT = 8;
  private static final byte LIST = 9;
  private static final byte ERROR = 10;
  private static final byte JSON = 11;
  private static final byte SCALED = 12;

  private static final int USUAL_BYTES = 4096;
  private static final int LONG_DIGITS = 18;
  private static final ThreadLocal<Packed> KEPT =
      ThreadLocal.withInitial(() -> direct(USUAL_BYTES));

  private ByteBuffer bytes;
  private long address;
  private boolean isInUse;

  private Packed(ByteBuffer bytes) {
    use(bytes);
  }

  private void use(ByteBuffer buffer) {
    bytes = buffer.order(ByteOrder.LITTLE_ENDIAN);
    address = buffer.isDirect() ? Native.address(buffer) : 0;
  }

  private static Packed direct(int capacity) {
    return new Packed(ByteBuffer.allocateDirect(capacity));
  }

  static Packed onHeap() {
    return new Packed(ByteBuffer.allocate(64));
  }

  static Packed of(byte[] packed) {
    return new Packed(ByteBuffer.wrap(packed));
  }

  /** The thread's own buffer, unless a getter or a function evaluates while that is in use. */
  static Packed borrow() {
    Packed kept = KEPT.get();
    Packed free = kept.isInUse ? direct(USUAL_BYTES) : kept;
    free.isInUse = true;
    free.bytes.clear();
    return free;
  }

  void giveBack() {
    isInUse = false;
  }

  long address() {
    return address;
  }

  int length() {
    return bytes.position();
  }

  int capacity() {
    return bytes.capacity();
  }

  byte[] array() {
    return bytes.array();
  }

  private ByteBuffer room(int count) {
    if (bytes.remaining() < count) {
      int capacity = Math.max(Math.addExact(bytes.position(), count), bytes.capacity() * 2);
      ByteBuffer larger =
          bytes.isDirect() ? ByteBuffer.allocateDirect(capacity) : ByteBuffer.allocate(capacity);
      use(larger.put(bytes.flip()));
    }
    return bytes;
  }

  void write(Object value, boolean isWhole) {
    if (value instanceof String text) {
      writeText(TEXT, text);
    } else if (value == null) {
      room(1).put(EMPTY);
    } else if (value instanceof Boolean truth) {
      room(1).put(truth ? TRUE : FALSE);
    } else if (value instanceof Integer || value instanceof Long) {
      room(9).put(INTEGER).putLong(((Number) value).longValue());
    } else if (value instanceof Double number) {
      room(9).put(FLOAT).putDouble(number);
    } else if (value instanceof BigDecimal number) {
      writeDecimal(number);
    } else if (value instanceof Instant instant) {
      double millis = instant.getEpochSecond() * 1e3 + instant.getNano() / 1_000_000;
      room(9).put(INSTANT).putDouble(millis);
    } else {
      writeOther(value, isWhole);
    }
  }

  private void writeOther(Object value, boolean isWhole) {
    if (value instanceof Members.Unreadable unreadable) {
      writeUnreadable(unreadable.cause());
      return;
    }
    Object plain = Members.plain(value);
    if (plain != value) {
      write(plain, isWhole);
    } else if (value instanceof Collection<?> list) {
      writeText(LIST, isWhole ? Json.write(list) : "");
      room(4).putInt(list.size());
    } else {
      writeText(OBJECT, isWhole ? Json.write(value) : "");
    }
  }

  private void writeDecimal(BigDecimal number) {
    if (number.precision() <= LONG_DIGITS && number.scale() >= 0 && number.scale() <= LONG_DIGITS) {
      long digits = number.scaleByPowerOfTen(number.scale()).longValue();
      room(10).put(SCALED).putLong(digits).put((byte) number.scale());
    } else {
      writeText(DECIMAL, number.toString());
    }
  }

  void writeUnreadable(String cause) {
    writeText(ERROR, cause);
  }

  void writeJson(String json) {
    writeText(JSON, json);
  }

  private void writeText(byte tag, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    room(5 + utf8.length).put(tag).putInt(utf8.length).put(utf8);
  }

  static Object read(byte[] packed) {
    return of(packed).next();
  }

  Object readFirst() {
    bytes.clear();
    return next();
  }

  boolean hasMore() {
    return bytes.hasRemaining();
  }

  /** The next value. A failure is thrown. */
  Object next() {
    return switch (bytes.get()) {
      case EMPTY -> null;
      case FALSE -> false;
      case TRUE -> true;
      case INTEGER -> bytes.getLong();
      case DECIMAL -> new BigDecimal(nextText());
      case INSTANT -> Instant.ofEpochMilli((long) bytes.getDouble());
      case JSON -> Json.read(nextText());
      case ERROR -> throw new DuetimeException(Json.object(Json.read(nextText())));
      default -> nextText();
    };
  }

  private String nextText() {
    byte[] utf8 = new byte[bytes.getInt()];
    bytes.get(utf8);
    return new String(utf8, UTF_8);
  }
}

package duetime;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.chrono.ChronoZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.AbstractList;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** Reads the members of maps, records and beans. */
final class Members {
  /** Stands for a value that cannot be had. */
  record Unreadable(String cause) {}

  /** Getters, record components and public fields. No other method is ever called. */
  private static final ClassValue<Map<String, AccessibleObject>> DECLARED =
      new ClassValue<>() {
        @Override
        protected Map<String, AccessibleObject> computeValue(Class<?> type) {
          return declared(type);
        }
      };

  /** The same by each name that an expression may use: "Total" is also "total". */
  private static final ClassValue<Map<String, AccessibleObject>> SPELLED =
      new ClassValue<>() {
        @Override
        protected Map<String, AccessibleObject> computeValue(Class<?> type) {
          Map<String, AccessibleObject> spelled = new HashMap<>(DECLARED.get(type));
          DECLARED.get(type).forEach((name, member) -> spell(name, member, spelled));
          return spelled;
        }
      };

  private Members() {}

  static Object get(Object owner, String key) {
    if (owner instanceof Map<?, ?> map) {
      return map.get(key);
    } else if (owner == null || owner instanceof Unreadable) {
      return owner;
    } else if (owner instanceof Optional<?> optional) {
      return get(optional.orElse(null), key);
    }
    AccessibleObject member = SPELLED.get(owner.getClass()).get(key);
    if (member == null && (isScalar(plain(owner)) || plain(owner) instanceof Collection)) {
      String kind = owner.getClass().getSimpleName();
      return new Unreadable("it is asked of a `" + kind + "`, not of an object");
    }
    return member == null ? null : read(member, owner);
  }

  static Map<String, Object> all(Object owner) {
    Map<String, Object> members = new TreeMap<>();
    DECLARED.get(owner.getClass()).forEach((name, it) -> members.put(name, read(it, owner)));
    return members;
  }

  static boolean isScalar(Object plain) {
    return plain instanceof String
        || plain instanceof Boolean
        || plain instanceof Number
        || plain instanceof Instant;
  }

  /** A value in one of the few types that cross over, or the same one. */
  static Object plain(Object value) {
    if (value instanceof Number number) {
      return plainNumber(number);
    } else if (value instanceof Enum<?> constant) {
      return constant.name();
    } else if (value instanceof java.sql.Date day) {
      return day.toString();
    } else if (value instanceof Date date) {
      return Instant.ofEpochMilli(date.getTime());
    } else if (value instanceof Calendar calendar) {
      return calendar.toInstant();
    } else if (value instanceof ChronoZonedDateTime<?> || value instanceof OffsetDateTime) {
      return Instant.from((TemporalAccessor) value);
    } else if (value instanceof ZoneId zone) {
      return zoneName(zone);
    } else if (value instanceof Optional<?> optional) {
      return plain(optional.orElse(null));
    } else if (value != null && value.getClass().isArray()) {
      return list(value);
    }
    boolean isText =
        value instanceof CharSequence
            || value instanceof Character
            || value instanceof UUID
            || value instanceof TemporalAmount
            || value instanceof TemporalAccessor && !(value instanceof Instant);
    return isText ? value.toString() : value;
  }

  private static Object plainNumber(Number number) {
    if (number instanceof BigDecimal || number instanceof Double || number instanceof Long) {
      return number;
    } else if (number instanceof Float) {
      return Double.valueOf(number.toString());
    }
    BigDecimal exact = new BigDecimal(number.toString());
    boolean isLong = exact.scale() == 0 && exact.unscaledValue().bitLength() < Long.SIZE;
    return isLong ? (Object) exact.longValue() : exact;
  }

  /** IANA names a whole-hour offset with the opposite sign. */
  static String zoneName(ZoneId zone) {
    ZoneId fixed = zone.getId().contains("/") ? zone : zone.normalized();
    if (fixed instanceof ZoneOffset offset && offset.getTotalSeconds() % 3600 == 0) {
      int hours = offset.getTotalSeconds() / 3600;
      return hours == 0 ? "UTC" : "Etc/GMT" + (hours > 0 ? "-" : "+") + Math.abs(hours);
    }
    return zone.getId();
  }

  private static Collection<Object> list(Object array) {
    return new AbstractList<>() {
      @Override
      public Object get(int index) {
        return Array.get(array, index);
      }

      @Override
      public int size() {
        return Array.getLength(array);
      }
    };
  }

  private static Object read(AccessibleObject member, Object owner) {
    try {
      return member instanceof Method getter ? getter.invoke(owner) : ((Field) member).get(owner);
    } catch (InvocationTargetException thrown) {
      throw new DuetimeException(member + " threw " + thrown.getCause(), thrown.getCause());
    } catch (IllegalAccessException cause) {
      throw new DuetimeException(member + " cannot be read; open its package to duetime", cause);
    }
  }

  /** The platform's own classes are no data: through them an expression could reach the JVM. */
  private static Map<String, AccessibleObject> declared(Class<?> type) {
    Map<String, AccessibleObject> members = new HashMap<>();
    if (type.isEnum() || isOfPlatform(type)) {
      return members;
    }
    for (Field field : type.getFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && !isOfPlatform(field.getDeclaringClass())) {
        members.put(field.getName(), field);
      }
    }
    for (Method method : type.getMethods()) {
      boolean isGetter =
          method.getName().matches("(get|is)\\P{Ll}.*")
              && method.getParameterCount() == 0
              && method.getReturnType() != void.class
              && !Modifier.isStatic(method.getModifiers());
      if (isGetter && !isOfPlatform(method.getDeclaringClass())) {
        members.put(method.getName().replaceFirst("get|is", ""), method);
      }
    }
    if (type.isRecord()) {
      for (RecordComponent component : type.getRecordComponents()) {
        members.values().remove(component.getAccessor());
        members.put(component.getName(), component.getAccessor());
      }
    }
    members.values().forEach(AccessibleObject::trySetAccessible);
    return members;
  }

  private static boolean isOfPlatform(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  private static void spell(
      String name, AccessibleObject member, Map<String, AccessibleObject> all) {
    all.putIfAbsent(Character.toUpperCase(name.charAt(0)) + name.substring(1), member);
    all.putIfAbsent(Character.toLowerCase(name.charAt(0)) + name.substring(1), member);
    if (member instanceof Method getter && getter.getName().startsWith("is")) {
      all.putIfAbsent(getter.getName(), member);
      all.putIfAbsent("I" + getter.getName().substring(1), member);
    }
  }
}

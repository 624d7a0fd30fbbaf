package duetime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Something that the native library keeps, and the way to call that library. */
final class Native {
  /** Serves the calls that need no handle. */
  static final Native NONE = new Native(0);

  private static final String FOLDER_PREFIX = "duetime-jni-";
  private static final Cleaner CLEANER = Cleaner.create();
  private static final ThreadLocal<Running> RUNNING = new ThreadLocal<>();

  /** The functions of the call in progress, and what one of them threw. */
  private static final class Running {
    private Map<String, Function<List<Object>, ?>> functions;
    private Throwable thrown;
  }

  private final long held;

  static {
    load();
  }

  private Native(long held) {
    this.held = held;
  }

  /** A library can only be loaded from a file, and each class loader needs one of its own. */
  private static void load() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
    String name = System.mapLibraryName("duetime_jni");
    try (InputStream library =
        Native.class.getResourceAsStream("native/" + system + "-" + machine + "/" + name)) {
      if (library == null) {
        throw new UnsatisfiedLinkError(
            "this jar has no library for " + system + " on " + machine + "; build one there");
      }
      Path folder = Files.createTempDirectory(FOLDER_PREFIX);
      Path file = folder.resolve(name);
      Files.copy(library, file);
      System.load(file.toAbsolutePath().toString());
      if (file.toFile().delete()) {
        Files.delete(folder);
      } else {
        deleteLeftovers(folder.toAbsolutePath().getParent().toFile(), name);
      }
    } catch (IOException cause) {
      throw new UncheckedIOException("cannot unpack duetime's native library", cause);
    }
  }

  /** Windows cannot delete a library that is loaded, so each run deletes those of earlier runs. */
  private static void deleteLeftovers(File temporary, String name) {
    // A newer one may be about to be loaded.
    long before = System.currentTimeMillis() - 60_000;
    File[] folders = temporary.listFiles((parent, child) -> child.startsWith(FOLDER_PREFIX));
    for (File folder : folders == null ? new File[0] : folders) {
      if (folder.lastModified() < before && new File(folder, name).delete()) {
        folder.delete();
      }
    }
  }

  static Native create(String kind, Map<String, Object> query) {
    byte[] outcome = open(kind.getBytes(UTF_8), Json.write(query).getBytes(UTF_8));
    long address = (Long) Packed.read(outcome);
    Native created = new Native(address);
    CLEANER.register(created, () -> free(address));
    return created;
  }

  /** Gives the answer's JSON as maps, lists and values. */
  Object ask(String name, Map<String, Object> query) {
    try {
      byte[] outcome = answer(held, name.getBytes(UTF_8), Json.write(query).getBytes(UTF_8));
      return Json.read((String) Packed.read(outcome));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  Object evaluate(Packed input) {
    try {
      byte[] outcome = evaluate(held, input.address(), input.length(), input.capacity());
      return outcome == null ? input.readFirst() : Packed.read(outcome);
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(input);
    }
  }

  private static native byte[] evaluate(long held, long buffer, int length, int capacity);

  /** Makes a call during which these functions may be called back. */
  static <T> T with(Map<String, Function<List<Object>, ?>> functions, Supplier<T> call) {
    Running outer = RUNNING.get();
    Running running = new Running();
    running.functions = functions;
    RUNNING.set(running);
    try {
      return call.get();
    } catch (DuetimeException failure) {
      if (running.thrown instanceof Error error) {
        throw error;
      }
      throw running.thrown == null ? failure : (DuetimeException) failure.initCause(running.thrown);
    } finally {
      RUNNING.set(outer);
    }
  }

  /** The library calls this. Nothing may be thrown through it, so that goes back as a value. */
  private static byte[] callFunction(byte[] name, byte[] packed) {
    Running running = RUNNING.get();
    Packed result = Packed.onHeap();
    try {
      List<Object> arguments = new ArrayList<>();
      for (Packed input = Packed.of(packed); input.hasMore(); ) {
        arguments.add(input.next());
      }
      result.write(running.functions.get(new String(name, UTF_8)).apply(arguments), true);
    } catch (Throwable thrown) {
      running.thrown = thrown;
      result.writeUnreadable(thrown.toString());
    }
    return result.array();
  }

  private static native byte[] open(byte[] kind, byte[] query);

  private static native byte[] answer(long held, byte[] name, byte[] query);

  private static native void free(long held);

  static native long address(ByteBuffer buffer);
}

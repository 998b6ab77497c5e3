import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.common.utils.internals.Exit;

/**
 * Runs Kafka's tools one after another in one JVM, since starting one costs more than most tools do.
 * Each line of input is a JSON array of a main class and its arguments. Each line of output is an
 * object with the run's exit code, stdout and stderr.
 */
public class ToolHost {
  private static final ByteArrayOutputStream OUT = new ByteArrayOutputStream();
  private static final ByteArrayOutputStream ERR = new ByteArrayOutputStream();
  private static Map<String, Object> result;

  public static void main(String[] unused) throws Exception {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setIn(new ByteArrayInputStream(new byte[0]));
    System.setOut(new PrintStream(OUT, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(ERR, true, StandardCharsets.UTF_8));
    Exit.setExitProcedure(
        (code, message) -> {
          finish(code);
          throw new Error("exit");
        });

    var json = new ObjectMapper();
    for (String line; (line = requests.readLine()) != null; ) {
      run(json.readValue(line, String[].class));
      replies.println(json.writeValueAsString(result));
    }
    System.exit(0);
  }

  private static void run(String[] words) throws ReflectiveOperationException {
    result = null;
    OUT.reset();
    ERR.reset();
    Object arguments = Arrays.copyOfRange(words, 1, words.length);
    try {
      Class.forName(words[0]).getMethod("main", String[].class).invoke(null, arguments);
      finish(0);
    } catch (InvocationTargetException uncaught) {
      uncaught.getCause().printStackTrace();
      finish(1);
    }
  }

  /** Only the first exit counts: a tool may catch the error that stands for it, and print more. */
  private static synchronized void finish(int code) {
    if (result == null) {
      result =
          Map.of(
              "code", code,
              "stdout", OUT.toString(StandardCharsets.UTF_8),
              "stderr", ERR.toString(StandardCharsets.UTF_8));
    }
  }
}

import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.ObjectName;

/**
 * Reads running brokers' own byte counters: BrokerCounters JAR FOLDER PID...
 *
 * <p>It loads itself into each broker as an agent, so that no broker opens a JMX port. The agent
 * writes FOLDER/PID, with the time in nanoseconds and then the counters.
 */
public class BrokerCounters {
  private static final String[] NAMES = {
    "BytesInPerSec", "ReplicationBytesInPerSec", "BytesOutPerSec", "ReplicationBytesOutPerSec"
  };

  public static void main(String[] words) throws Exception {
    for (int at = 2; at < words.length; at++) {
      VirtualMachine broker = VirtualMachine.attach(words[at]);
      broker.loadAgent(words[0], Path.of(words[1], words[at]).toString());
      broker.detach();
    }
  }

  public static void agentmain(String file) throws Exception {
    StringBuilder counts = new StringBuilder();
    for (String name : NAMES) {
      ObjectName meter = new ObjectName("kafka.server:type=BrokerTopicMetrics,name=" + name);
      counts.append(" ");
      counts.append(ManagementFactory.getPlatformMBeanServer().getAttribute(meter, "Count"));
    }
    Files.writeString(Path.of(file), System.nanoTime() + counts.toString());
  }
}

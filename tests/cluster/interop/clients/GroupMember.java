import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/**
 * A member of a streams or a share group: GroupMember KIND BOOTSTRAP GROUP STATE_DIR TOPIC...
 *
 * <p>It prints each value that it reads, and leaves the group when its input ends.
 */
public class GroupMember {
  public static void main(String[] words) throws Exception {
    var settings = new Properties();
    settings.put("bootstrap.servers", words[1]);
    settings.put("client.id", "reader");
    var topics = List.of(words).subList(4, words.length);
    var inputEnded = CompletableFuture.runAsync(() -> new Scanner(System.in).hasNext());
    if (words[0].equals("streams")) {
      settings.put("application.id", words[2]);
      settings.put("state.dir", words[3]);
      stream(settings, topics, inputEnded);
    } else {
      settings.put("group.id", words[2]);
      share(settings, topics, inputEnded);
    }
  }

  private static void stream(Properties settings, List<String> topics, CompletableFuture<?> end) {
    settings.put("group.protocol", "streams");
    settings.put("commit.interval.ms", 100);
    // Or a task waits for a partition that only the larger of its topics has.
    settings.put("max.task.idle.ms", -1);
    settings.put("application.server", "127.0.0.1:40000"); // Only advertised, never listened on.
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.StringSerde.class);
    var builder = new StreamsBuilder();
    builder.stream(topics)
        .selectKey((key, value) -> value)
        .repartition()
        .foreach((key, value) -> System.out.println(value));
    var streams = new KafkaStreams(builder.build(), settings);
    streams.start();
    end.join();
    streams.close(CloseOptions.groupMembershipOperation(GroupMembershipOperation.LEAVE_GROUP));
  }

  private static void share(Properties settings, List<String> topics, CompletableFuture<?> end) {
    var strings = new StringDeserializer();
    try (var consumer = new KafkaShareConsumer<>(settings, strings, strings)) {
      consumer.subscribe(topics);
      while (!end.isDone()) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> System.out.println(record.value()));
        consumer.commitSync();
      }
    }
  }
}

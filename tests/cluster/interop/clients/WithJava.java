import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The test application on Kafka's own client. test_clients.py describes its actions. */
public class WithJava {
  private static final Map<String, Object> SETTINGS = new HashMap<>();

  public static void main(String[] words) {
    SETTINGS.put("bootstrap.servers", words[1]);
    try {
      switch (words[0]) {
        case "produce" -> produce(words[2], words[3]);
        case "consume" -> consume(words[2], words[3]);
        case "transact" -> producer("transactional.id", "t").initTransactions();
        case "acls" -> Admin.create(SETTINGS).describeAcls(AclBindingFilter.ANY).values().get();
        default -> throw new IllegalArgumentException(words[0]);
      }
    } catch (Exception failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static KafkaProducer<String, String> producer(String setting, String value) {
    SETTINGS.put(setting, value);
    return new KafkaProducer<>(SETTINGS, new StringSerializer(), new StringSerializer());
  }

  private static void produce(String topic, String codec) throws Exception {
    var producer = producer("compression.type", codec);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var sent = new ArrayList<Future<?>>();
    for (String line; (line = input.readLine()) != null; ) {
      String[] parts = line.split(":");
      var record = new ProducerRecord<>(topic, parts[0], parts.length > 1 ? parts[1] : null);
      record.headers().add("origin", "test".getBytes(StandardCharsets.UTF_8)).add("nothing", null);
      sent.add(producer.send(record));
    }
    for (Future<?> acknowledgement : sent) {
      acknowledgement.get();
    }
  }

  private static void consume(String topic, String protocol) {
    SETTINGS.put("group.id", topic);
    SETTINGS.put("group.protocol", protocol);
    SETTINGS.put("auto.offset.reset", "earliest");
    SETTINGS.put("auto.commit.interval.ms", 200);
    var strings = new StringDeserializer();
    var consumer = new KafkaConsumer<>(SETTINGS, strings, strings);
    consumer.subscribe(List.of(topic));
    while (true) {
      for (var record : consumer.poll(Duration.ofSeconds(1))) {
        var headers = new StringJoiner(",");
        for (var header : record.headers()) {
          headers.add(header.key() + "=" + text(strings.deserialize(topic, header.value())));
        }
        System.out.printf(
            "%d %d %s %s %s%n",
            record.partition(), record.offset(), record.key(), text(record.value()), headers);
      }
    }
  }

  private static String text(String value) {
    return value == null ? "NULL" : value;
  }
}

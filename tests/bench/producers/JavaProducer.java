import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A producer on Kafka's own client at its defaults: see versus/default_clients.py. */
public class JavaProducer {
  public static void main(String[] words) throws InterruptedException {
    var bytes = new ByteArraySerializer();
    var producer = new KafkaProducer<>(Map.of("bootstrap.servers", words[0]), bytes, bytes);
    while (true) {
      for (char digit : words[2].toCharArray()) {
        int partition = digit - '0';
        producer.send(
            new ProducerRecord<>(words[1], partition, null, new byte[100]),
            (sent, failure) -> report(partition, failure));
        Thread.sleep(1);
      }
    }
  }

  private static void report(int partition, Exception failure) {
    if (failure != null) {
      System.out.println("failed");
    } else if (partition == 0) {
      System.out.println(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
    }
  }
}

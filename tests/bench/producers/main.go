// Producers on franz-go and sarama at their defaults. versus/default_clients.py says what they do.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"
)

type sender func(topic string, partition int32)

var value = make([]byte, 100)

func report(partition int32, err error) {
	if err != nil {
		fmt.Println("failed")
	} else if partition == 0 {
		fmt.Println(time.Now().UnixMicro())
	}
}

func withFranz(brokers []string) sender {
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		log.Fatal(err)
	}
	return func(topic string, partition int32) {
		client.Produce(context.Background(), &kgo.Record{Topic: topic, Partition: partition, Value: value},
			func(_ *kgo.Record, err error) { report(partition, err) })
	}
}

func withSarama(brokers []string) sender {
	config := sarama.NewConfig()
	config.Producer.Partitioner = sarama.NewManualPartitioner
	config.Producer.Return.Successes = true
	producer, err := sarama.NewAsyncProducer(brokers, config)
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for {
			select {
			case sent := <-producer.Successes():
				report(sent.Partition, nil)
			case failure := <-producer.Errors():
				report(failure.Msg.Partition, failure.Err)
			}
		}
	}()
	return func(topic string, partition int32) {
		producer.Input() <- &sarama.ProducerMessage{Topic: topic, Partition: partition, Value: sarama.ByteEncoder(value)}
	}
}

func main() {
	connect := map[string]func([]string) sender{"franz-go": withFranz, "sarama": withSarama}[os.Args[1]]
	send := connect(strings.Split(os.Args[2], ","))
	for {
		for _, digit := range os.Args[4] {
			send(os.Args[3], digit-'0')
			time.Sleep(time.Millisecond)
		}
	}
}

// The test application on franz-go. test_clients.py describes its actions.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var codecs = map[string]kgo.CompressionCodec{
	"none":   kgo.NoCompression(),
	"gzip":   kgo.GzipCompression(),
	"snappy": kgo.SnappyCompression(),
	"lz4":    kgo.Lz4Compression(),
	"zstd":   kgo.ZstdCompression(),
}

func main() {
	switch os.Args[1] {
	case "produce":
		produce(os.Args[3], codecs[os.Args[4]])
	case "consume":
		consume(os.Args[3])
	case "transact":
		// Earlier releases give the broker's reason only in their log.
		logger := kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelInfo, nil))
		check(connect(kgo.TransactionalID("t"), logger).BeginTransaction())
	case "acls":
		reply, err := kmsg.NewPtrDescribeACLsRequest().RequestWith(context.Background(), connect())
		check(err)
		check(kerr.ErrorForCode(reply.ErrorCode))
	}
}

func connect(options ...kgo.Opt) *kgo.Client {
	seeds := kgo.SeedBrokers(strings.Split(os.Args[2], ",")...)
	client, err := kgo.NewClient(append(options, seeds)...)
	check(err)
	return client
}

func produce(topic string, codec kgo.CompressionCodec) {
	client := connect(kgo.DefaultProduceTopic(topic), kgo.ProducerBatchCompression(codec))
	headers := []kgo.RecordHeader{{Key: "origin", Value: []byte("test")}, {Key: "nothing"}}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		key, value, _ := strings.Cut(input.Text(), ":")
		record := &kgo.Record{Key: []byte(key), Headers: headers}
		if value != "" {
			record.Value = []byte(value)
		}
		client.Produce(context.Background(), record, func(_ *kgo.Record, err error) { check(err) })
	}
	check(client.Flush(context.Background()))
}

func consume(topic string) {
	client := connect(kgo.ConsumeTopics(topic), kgo.ConsumerGroup(topic),
		kgo.AutoCommitInterval(200*time.Millisecond))
	for {
		fetches := client.PollFetches(context.Background())
		// The client recovers by itself from what it reports here.
		fetches.EachError(func(_ string, _ int32, err error) { log.Print(err) })
		for _, record := range fetches.Records() {
			var headers []string
			for _, header := range record.Headers {
				headers = append(headers, header.Key+"="+text(header.Value))
			}
			fmt.Println(record.Partition, record.Offset, text(record.Key), text(record.Value),
				strings.Join(headers, ","))
		}
	}
}

func text(data []byte) string {
	if data == nil {
		return "NULL"
	}
	return string(data)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

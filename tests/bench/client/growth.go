package main

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// createAtOnce makes all the topics with one request, and leaves their placement to the cluster.
func createAtOnce(ctx context.Context) result {
	response, err := ask(ctx, patientClient(), &kmsg.CreateTopicsRequest{TimeoutMillis: adminTimeoutMillis,
		Topics: each(topicNames(), func(name string) kmsg.CreateTopicsRequestTopic {
			return kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: int32(*partitions), ReplicationFactor: -1}
		})})
	check(err)
	refused := 0
	for _, answer := range response.(*kmsg.CreateTopicsResponse).Topics {
		if answer.ErrorCode != 0 {
			refused++
		}
	}
	return result{"refused": refused}
}

func growthOf(names []string) kmsg.Request {
	return &kmsg.CreatePartitionsRequest{TimeoutMillis: adminTimeoutMillis,
		Topics: each(names, func(name string) kmsg.CreatePartitionsRequestTopic {
			return kmsg.CreatePartitionsRequestTopic{Topic: name, Count: int32(*partitions)}
		})}
}

func growAtOnce(ctx context.Context) result {
	response, err := ask(ctx, patientClient(), growthOf(topicNames()))
	check(err)
	refused := 0
	for _, answer := range response.(*kmsg.CreatePartitionsResponse).Topics {
		if answer.ErrorCode != 0 {
			refused++
		}
	}
	return result{"refused": refused}
}

// oneByOne waits for each record's acknowledgement, so that each is a batch.
func oneByOne(ctx context.Context) result {
	client := connect()
	value := payload()
	began := time.Now()
	for n := 0; n < *records; n++ {
		check(client.ProduceSync(ctx, &kgo.Record{Topic: *topic, Value: value}).FirstErr())
	}
	return result{"seconds": time.Since(began).Seconds()}
}

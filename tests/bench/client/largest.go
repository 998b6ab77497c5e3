package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The most entries that Regent takes in one request's arrays, less room for the topics themselves.
const mostEntries = 240_000

func patientClient(options ...kgo.Opt) *kgo.Client {
	return connect(append(options, kgo.RequestTimeoutOverhead(10*time.Minute), kgo.BrokerMaxReadBytes(1<<30))...)
}

// longestStall asks every broker a small question again and again while `work` runs.
func longestStall(ctx context.Context, work func()) float64 {
	var probes sync.WaitGroup
	done := make(chan struct{})
	addresses := strings.Split(*brokers, ",")
	longest := make([]time.Duration, len(addresses))
	for n, address := range addresses {
		client := patientClient(kgo.SeedBrokers(address))
		probes.Add(1)
		go func(longest *time.Duration) {
			defer probes.Done()
			defer client.Close()
			for {
				began := time.Now()
				_, err := ask(ctx, client, kmsg.NewPtrApiVersionsRequest())
				check(err)
				if took := time.Since(began); took > *longest {
					*longest = took
				}
				select {
				case <-done:
					return
				case <-time.After(5 * time.Millisecond):
				}
			}
		}(&longest[n])
	}
	work()
	time.Sleep(time.Second) // The other brokers may still be at it.
	close(done)
	probes.Wait()
	worst := time.Duration(0)
	for _, took := range longest {
		if took > worst {
			worst = took
		}
	}
	return worst.Seconds()
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for n, item := range items {
		converted[n] = convert(item)
	}
	return converted
}

func unknownNames(count int) []string {
	names := make([]string, count)
	for n := range names {
		names[n] = fmt.Sprintf("%s-%05dx", *topic, n)
	}
	return names
}

// largest sends each kind of request for all of -topics at once, which it creates and deletes.
func largest(ctx context.Context) result {
	client := patientClient()
	stalls := result{}
	send := func(name string, request kmsg.Request) {
		stalls[name] = longestStall(ctx, func() {
			_, err := ask(ctx, client, request)
			check(err)
		})
	}
	stalls["CreateTopics"] = longestStall(ctx, func() {
		if refused := createAtOnce(ctx)["refused"]; refused != 0 {
			check(fmt.Errorf("%d topics were refused", refused))
		}
	})
	stalls["Produce, acks=0"] = longestStall(ctx, func() {
		oneRecordEach(ctx, patientClient(kgo.ManualFlushing(), kgo.MaxBufferedRecords(*topics**partitions),
			kgo.DisableIdempotentWrite(), kgo.RequiredAcks(kgo.NoAck())))
		writeToAll(ctx)
	})
	for _, request := range largestRequests(topicNames()) {
		send(kmsg.NameForKey(request.Key()), request)
	}
	send("CreatePartitions, unknown topics", growthOf(unknownNames(*topics)))
	send("DeleteTopics", &kmsg.DeleteTopicsRequest{TopicNames: topicNames(), TimeoutMillis: adminTimeoutMillis,
		Topics: each(topicNames(), func(name string) kmsg.DeleteTopicsRequestTopic {
			return kmsg.DeleteTopicsRequestTopic{Topic: &name}
		})})
	return stalls
}

func largestRequests(names []string) []kmsg.Request {
	const group = "largest"
	return []kmsg.Request{
		kmsg.NewPtrMetadataRequest(),
		kmsg.NewPtrDescribeLogDirsRequest(),
		&kmsg.FindCoordinatorRequest{CoordinatorKeys: unknownNames(mostEntries)},
		&kmsg.DescribeGroupsRequest{Groups: unknownNames(mostEntries)},
		&kmsg.DeleteGroupsRequest{Groups: unknownNames(mostEntries)},
		&kmsg.OffsetFetchRequest{Group: group, Topics: each(names, func(name string) kmsg.OffsetFetchRequestTopic {
			return kmsg.OffsetFetchRequestTopic{Topic: name, Partitions: indexes()}
		})},
		&fetchByName{kmsg.FetchRequest{ReplicaID: -1, MaxBytes: 50 << 20, SessionEpoch: -1,
			Topics: each(names, func(name string) kmsg.FetchRequestTopic {
				return kmsg.FetchRequestTopic{Topic: name, Partitions: each(indexes(), func(index int32) kmsg.FetchRequestTopicPartition {
					wanted := kmsg.NewFetchRequestTopicPartition()
					wanted.Partition, wanted.PartitionMaxBytes = index, 1<<20
					return wanted
				})}
			})}},
		&kmsg.ListOffsetsRequest{ReplicaID: -1, Topics: each(names, func(name string) kmsg.ListOffsetsRequestTopic {
			return kmsg.ListOffsetsRequestTopic{Topic: name, Partitions: each(indexes(), func(index int32) kmsg.ListOffsetsRequestTopicPartition {
				return kmsg.ListOffsetsRequestTopicPartition{Partition: index, CurrentLeaderEpoch: -1, Timestamp: 1}
			})}
		})},
		&kmsg.DescribeConfigsRequest{IncludeSynonyms: true, Resources: each(names, func(name string) kmsg.DescribeConfigsRequestResource {
			return kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name}
		})},
		&kmsg.IncrementalAlterConfigsRequest{Resources: each(names, func(name string) kmsg.IncrementalAlterConfigsRequestResource {
			return kmsg.IncrementalAlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name,
				Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: "retention.ms", Value: kmsg.StringPtr("86400000")}}}
		})},
		&kmsg.AlterPartitionAssignmentsRequest{TimeoutMillis: adminTimeoutMillis, Topics: each(names[:len(names)/2], func(name string) kmsg.AlterPartitionAssignmentsRequestTopic {
			return kmsg.AlterPartitionAssignmentsRequestTopic{Topic: name, Partitions: each(indexes(), func(index int32) kmsg.AlterPartitionAssignmentsRequestTopicPartition {
				return kmsg.AlterPartitionAssignmentsRequestTopicPartition{Partition: index, Replicas: placement(int(index) + 1)}
			})}
		})},
		&kmsg.ElectLeadersRequest{TimeoutMillis: adminTimeoutMillis, Topics: each(names, func(name string) kmsg.ElectLeadersRequestTopic {
			return kmsg.ElectLeadersRequestTopic{Topic: name, Partitions: indexes()}
		})},
		&kmsg.DeleteRecordsRequest{TimeoutMillis: adminTimeoutMillis, Topics: each(names, func(name string) kmsg.DeleteRecordsRequestTopic {
			return kmsg.DeleteRecordsRequestTopic{Topic: name, Partitions: each(indexes(), func(index int32) kmsg.DeleteRecordsRequestTopicPartition {
				return kmsg.DeleteRecordsRequestTopicPartition{Partition: index, Offset: 1}
			})}
		})},
	}
}

// Later versions name a topic by its id.
type fetchByName struct{ kmsg.FetchRequest }

func (*fetchByName) MaxVersion() int16 { return 12 }

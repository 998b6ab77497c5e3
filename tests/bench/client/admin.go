package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka takes at most 10,000 metadata records in one request.
const partitionsInARequest = 5000

const adminTimeoutMillis = 120_000

type partitionState = kmsg.MetadataResponseTopicPartition

// The given brokers answer, and never one that the client has only heard of, which may be frozen.
func ask(ctx context.Context, client *kgo.Client, request kmsg.Request) (kmsg.Response, error) {
	return client.SeedBrokers()[0].Request(ctx, request)
}

// A topic of one partition prefers the first of -replicas; more are spread evenly.
func placement(index int) []int32 {
	words := strings.Split(*replicas, ",")
	ids := make([]int32, len(words))
	for n := range ids {
		id, err := strconv.Atoi(words[(index+n)%len(words)])
		check(err)
		ids[n] = int32(id)
	}
	return ids
}

func create(ctx context.Context) result {
	client := connect()
	request := kmsg.NewPtrCreateTopicsRequest()
	request.TimeoutMillis = adminTimeoutMillis
	names := topicNames()
	for n, name := range names {
		wanted := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}
		if key, value, isSet := strings.Cut(*config, "="); isSet {
			wanted.Configs = []kmsg.CreateTopicsRequestTopicConfig{{Name: key, Value: &value}}
		}
		for index := 0; index < *partitions; index++ {
			wanted.ReplicaAssignment = append(wanted.ReplicaAssignment,
				kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(index), Replicas: placement(n + index)})
		}
		request.Topics = append(request.Topics, wanted)
		if len(request.Topics)**partitions >= partitionsInARequest || n == len(names)-1 {
			until(ctx, func() error { return createOnce(ctx, client, request) })
			request.Topics = nil
		}
	}
	return awaitInSync(ctx)
}

func createOnce(ctx context.Context, client *kgo.Client, request *kmsg.CreateTopicsRequest) error {
	response, err := ask(ctx, client, request)
	if err != nil {
		return err
	}
	for _, answer := range response.(*kmsg.CreateTopicsResponse).Topics {
		if answer.ErrorCode != 0 && answer.ErrorCode != kerr.TopicAlreadyExists.Code {
			return kerr.ErrorForCode(answer.ErrorCode)
		}
	}
	return nil
}

func deleteTopics(ctx context.Context) result {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TimeoutMillis = adminTimeoutMillis
	request.TopicNames = []string{*topic}
	request.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: topic}}
	client := connect()
	until(ctx, func() error {
		response, err := ask(ctx, client, request)
		if err != nil {
			return err
		}
		// A request that meets a change of controller can be carried out twice.
		if code := response.(*kmsg.DeleteTopicsResponse).Topics[0].ErrorCode; code != kerr.UnknownTopicOrPartition.Code {
			return kerr.ErrorForCode(code)
		}
		return nil
	})
	return result{}
}

// Kafka's Metadata names a broker at random, so its quorum is asked. Regent on ZooKeeper does not
// take that request, and its Metadata tells the truth.
func controller(ctx context.Context) result {
	client := connect()
	var id int32
	until(ctx, func() error {
		request := kmsg.NewPtrDescribeQuorumRequest()
		request.Topics = []kmsg.DescribeQuorumRequestTopic{
			{Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}}}}
		// The constructor sets defaults that are not zero, without which Kafka 4.4 refuses it.
		greeting := kmsg.NewPtrApiVersionsRequest()
		greeting.ClientSoftwareName, greeting.ClientSoftwareVersion = "bench", "1"
		versions, err := ask(ctx, client, greeting)
		if err != nil {
			return err
		}
		check(kerr.ErrorForCode(versions.(*kmsg.ApiVersionsResponse).ErrorCode))
		for _, offered := range versions.(*kmsg.ApiVersionsResponse).ApiKeys {
			if offered.ApiKey != request.Key() {
				continue
			}
			response, err := ask(ctx, client, request)
			if err != nil {
				return err
			}
			quorum := response.(*kmsg.DescribeQuorumResponse)
			if len(quorum.Topics) == 0 {
				return errors.New("the quorum has no leader")
			}
			id = quorum.Topics[0].Partitions[0].LeaderID
			return kerr.ErrorForCode(quorum.Topics[0].Partitions[0].ErrorCode)
		}
		response, err := ask(ctx, client, kmsg.NewPtrMetadataRequest())
		if err == nil {
			id = response.(*kmsg.MetadataResponse).ControllerID
		}
		return err
	})
	return result{"controller": id}
}

func describe(ctx context.Context, client *kgo.Client) ([]partitionState, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range topicNames() {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: kmsg.StringPtr(name)})
	}
	response, err := ask(ctx, client, request)
	if err != nil {
		return nil, err
	}
	var states []partitionState
	for _, described := range response.(*kmsg.MetadataResponse).Topics {
		states = append(states, described.Partitions...)
	}
	if len(states) != *topics**partitions {
		return nil, fmt.Errorf("only %d partitions are known", len(states))
	}
	return states, nil
}

func awaitAll(ctx context.Context, holds func(partitionState) bool) result {
	client := connect()
	until(ctx, func() error {
		states, err := describe(ctx, client)
		for _, state := range states {
			if !holds(state) {
				return fmt.Errorf("a partition is still %+v", state)
			}
		}
		return err
	})
	return result{}
}

func awaitInSync(ctx context.Context) result {
	return awaitAll(ctx, func(state partitionState) bool {
		return state.Leader >= 0 && len(state.ISR) == len(state.Replicas)
	})
}

func awaitDeposed(ctx context.Context) result {
	return awaitAll(ctx, func(state partitionState) bool {
		return state.Leader >= 0 && state.Leader != int32(*broker)
	})
}

// The sum of the leader epochs, which every election raises.
func epochs(ctx context.Context) result {
	states, err := describe(ctx, connect())
	check(err)
	sum := 0
	for _, state := range states {
		sum += int(state.LeaderEpoch)
	}
	return result{"epochs": sum}
}

// Kafka holds at most 1,000 elections for a request of all partitions, so they are named.
func elect(ctx context.Context) result {
	request := kmsg.NewPtrElectLeadersRequest()
	request.TimeoutMillis = adminTimeoutMillis
	for _, name := range topicNames() {
		request.Topics = append(request.Topics, kmsg.ElectLeadersRequestTopic{Topic: name, Partitions: indexes()})
	}
	client := connect()
	until(ctx, func() error { return electOnce(ctx, client, request) })
	return awaitAll(ctx, func(state partitionState) bool { return state.Leader == state.Replicas[0] })
}

func electOnce(ctx context.Context, client *kgo.Client, request *kmsg.ElectLeadersRequest) error {
	response, err := ask(ctx, client, request)
	if err != nil {
		return err
	}
	for _, answers := range response.(*kmsg.ElectLeadersResponse).Topics {
		for _, answer := range answers.Partitions {
			if answer.ErrorCode != 0 && answer.ErrorCode != kerr.ElectionNotNeeded.Code {
				return kerr.ErrorForCode(answer.ErrorCode)
			}
		}
	}
	return kerr.ErrorForCode(response.(*kmsg.ElectLeadersResponse).ErrorCode)
}

func indexes() []int32 {
	all := make([]int32, *partitions)
	for index := range all {
		all[index] = int32(index)
	}
	return all
}

func move(ctx context.Context) result {
	request := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	request.TimeoutMillis = adminTimeoutMillis
	wanted := kmsg.AlterPartitionAssignmentsRequestTopic{Topic: *topic}
	for _, index := range indexes() {
		wanted.Partitions = append(wanted.Partitions,
			kmsg.AlterPartitionAssignmentsRequestTopicPartition{Partition: index, Replicas: placement(int(index))})
	}
	request.Topics = append(request.Topics, wanted)
	began := time.Now()
	client := connect()
	response, err := ask(ctx, client, request)
	check(err)
	check(kerr.ErrorForCode(response.(*kmsg.AlterPartitionAssignmentsResponse).ErrorCode))
	// Describing every partition throughout would itself cost the square of their number.
	last := &kmsg.ListPartitionReassignmentsRequest{TimeoutMillis: adminTimeoutMillis,
		Topics: []kmsg.ListPartitionReassignmentsRequestTopic{{Topic: *topic, Partitions: []int32{int32(*partitions - 1)}}}}
	until(ctx, func() error {
		listed, err := ask(ctx, client, last)
		if err == nil && len(listed.(*kmsg.ListPartitionReassignmentsResponse).Topics) > 0 {
			return fmt.Errorf("partition %d is still moving", *partitions-1)
		}
		return err
	})
	awaitAll(ctx, func(state partitionState) bool {
		return fmt.Sprint(state.Replicas) == fmt.Sprint(placement(int(state.Partition))) &&
			len(state.ISR) == len(state.Replicas)
	})
	return result{"seconds": time.Since(began).Seconds()}
}

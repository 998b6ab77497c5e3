package main

import (
	"context"
	"fmt"
	"io"
	"math/rand"
	"os"
	"sort"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// Kafka's own producer buffers as much, and lingers as long.
	bufferedBytes = 32 << 20
	linger        = 5 * time.Millisecond
	// Written to one partition before the next has its turn.
	bytesInATurn = 64 << 10
	// How long a trickling client waits for a broker that may be frozen.
	shortTimeout = 200 * time.Millisecond
)

func payload() []byte {
	value := make([]byte, *size)
	rand.New(rand.NewSource(1)).Read(value)
	return value
}

func mustSucceed(_ *kgo.Record, err error) { check(err) }

func oneRecordEach(ctx context.Context, client *kgo.Client) {
	for _, name := range topicNames() {
		for _, index := range indexes() {
			client.Produce(ctx, &kgo.Record{Topic: name, Partition: index, Value: []byte("x")}, mustSucceed)
		}
	}
	check(client.Flush(ctx))
}

func writeToAll(ctx context.Context) result {
	oneRecordEach(ctx, connect(kgo.ManualFlushing(), kgo.MaxBufferedRecords(*topics**partitions),
		kgo.ProduceRequestTimeout(time.Minute)))
	return result{}
}

func produce(ctx context.Context) result {
	options := []kgo.Opt{kgo.MaxBufferedRecords(bufferedBytes / *size)}
	if *rate == 0 {
		options = append(options, kgo.ProducerLinger(linger))
	}
	client := connect(options...)
	oneRecordEach(ctx, client)
	value := payload()
	send := func(n int, done func(*kgo.Record, error)) {
		index := int32(n * *size / bytesInATurn % *partitions)
		client.Produce(context.Background(), &kgo.Record{Topic: *topic, Partition: index, Value: value}, done)
	}

	began := time.Now()
	var latencies []time.Duration
	for n := 0; n < *records; n++ {
		if *rate == 0 {
			send(n, mustSucceed)
			continue
		}
		// From when it was due, so that a stall counts against every record that it holds up.
		due := began.Add(time.Duration(n/(*rate/1000)) * time.Millisecond)
		time.Sleep(time.Until(due))
		send(n, func(_ *kgo.Record, err error) {
			check(err)
			latencies = append(latencies, time.Since(due))
		})
	}
	check(client.Flush(ctx))
	measured := result{"seconds": time.Since(began).Seconds()}
	if *rate != 0 {
		sort.Slice(latencies, func(a, b int) bool { return latencies[a] < latencies[b] })
		measured["p99_seconds"] = latencies[len(latencies)*99/100].Seconds()
	}
	return measured
}

func consume(ctx context.Context) result {
	client := connect(kgo.ConsumeTopics(*topic), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()))
	began := time.Now()
	for read := 0; read < *records; {
		fetches := client.PollFetches(ctx)
		check(fetches.Err())
		read += fetches.NumRecords()
	}
	return result{"seconds": time.Since(began).Seconds()}
}

// trickle writes a record each millisecond to partition 0 until its input ends, and then until
// the cluster has acknowledged another hundred. It prints a line when it is under way.
func trickle(ctx context.Context) result {
	client := connect(kgo.ProduceRequestTimeout(shortTimeout), kgo.RequestTimeoutOverhead(shortTimeout),
		kgo.DialTimeout(shortTimeout))
	var stopping atomic.Bool
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stopping.Store(true)
	}()
	const settling = 100
	value := payload()
	var longest time.Duration
	var last time.Time
	acknowledged, failed := 0, 0
	for afterwards := 0; afterwards < settling; time.Sleep(time.Millisecond) {
		check(ctx.Err())
		if client.ProduceSync(ctx, &kgo.Record{Topic: *topic, Value: value}).FirstErr() != nil {
			failed++
			continue
		}
		if acknowledged++; acknowledged == settling {
			fmt.Println("{}")
		} else if acknowledged > settling && time.Since(last) > longest {
			longest = time.Since(last)
		}
		last = time.Now()
		if stopping.Load() {
			afterwards++
		}
	}
	return result{"gap_seconds": longest.Seconds(), "failed": failed}
}

// The one client that the benchmark points at both Regent and Apache Kafka. Each command prints
// its result as a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	brokers    = flag.String("brokers", "", "host:port,...")
	topic      = flag.String("topic", "t", "the topic, or with -topics the start of their names")
	topics     = flag.Int("topics", 1, "how many topics")
	partitions = flag.Int("partitions", 1, "partitions of each topic")
	replicas   = flag.String("replicas", "1,2,3", "the brokers that hold each partition")
	config     = flag.String("config", "", "key=value, for a new topic")
	broker     = flag.Int("broker", 0, "the broker that a condition is about")
	size       = flag.Int("size", 1024, "bytes of a record")
	records    = flag.Int("records", 0, "how many records")
	rate       = flag.Int("rate", 0, "records a second; 0 is as fast as possible")
	patience   = flag.Duration("patience", 10*time.Minute, "when to give up")
)

type result map[string]any

var commands = map[string]func(context.Context) result{
	"create":         create,
	"delete":         deleteTopics,
	"controller":     controller,
	"epochs":         epochs,
	"elect":          elect,
	"move":           move,
	"await-in-sync":  awaitInSync,
	"await-deposed":  awaitDeposed,
	"write-to-all":   writeToAll,
	"produce":        produce,
	"consume":        consume,
	"trickle":        trickle,
	"create-at-once": createAtOnce,
	"grow-at-once":   growAtOnce,
	"one-by-one":     oneByOne,
	"largest":        largest,
}

func main() {
	flag.Parse()
	command, known := commands[flag.Arg(0)]
	if !known {
		check(fmt.Errorf("unknown command %q", flag.Arg(0)))
	}
	// Collecting a small heap often would cost more than the work itself.
	debug.SetGCPercent(400)
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	defer cancel()
	check(json.NewEncoder(os.Stdout).Encode(command(ctx)))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// The client is idempotent with acks=all. It retries and looks for leaders at once, so that a gap
// is the cluster's and not a pause of its own.
func connect(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(strings.Split(*brokers, ",")...),
		kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }),
		kgo.UnknownTopicRetries(-1),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerLinger(0),
	}, options...)...)
	check(err)
	return client
}

func topicNames() []string {
	if *topics == 1 {
		return []string{*topic}
	}
	names := make([]string, *topics)
	for n := range names {
		names[n] = fmt.Sprintf("%s-%04d", *topic, n)
	}
	return names
}

// until rests between tries for as long as one took, so that asking leaves the cluster most of the
// machine.
func until(ctx context.Context, attempt func() error) {
	for {
		began := time.Now()
		err := attempt()
		if err == nil {
			return
		}
		if ctx.Err() != nil {
			check(fmt.Errorf("gave up: %w", err))
		}
		rest := time.Since(began)
		if rest > 200*time.Millisecond {
			rest = 200 * time.Millisecond
		}
		time.Sleep(2*time.Millisecond + rest)
	}
}

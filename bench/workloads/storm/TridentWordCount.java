import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.Consumer;
import org.apache.storm.trident.operation.FlatMapFunction;
import org.apache.storm.trident.operation.TridentCollector;
import org.apache.storm.trident.operation.builtin.Count;
import org.apache.storm.trident.spout.IBatchSpout;
import org.apache.storm.trident.testing.MemoryMapState;
import org.apache.storm.trident.tuple.TridentTuple;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** The word count on Storm's Trident, into its opaque state in memory: the peer of trident.ts. It runs in one JVM. */
public class TridentWordCount {
    /** The last value that the state gave for each word. */
    static final Map<String, Long> COUNTS = new ConcurrentHashMap<>();

    public static class Lines implements IBatchSpout {
        List<String> sentences;
        Path out;
        static final ConcurrentSkipListSet<Long> EMITTED = new ConcurrentSkipListSet<>();
        static volatile long measureFrom, measureTo;
        long batchLines, measured;
        int taskIndex, taskCount;
        boolean reported;

        @Override
        public void open(Map<String, Object> conf, TopologyContext context) {
            out = Path.of((String) conf.get("workload.out"));
            batchLines = ((Number) conf.get("workload.batch.lines")).longValue();
            try {
                sentences = Files.readAllLines(Path.of(context.getCodeDir(), "sentences.txt"));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            taskIndex = context.getThisTaskIndex();
            taskCount = context.getComponentTasks(context.getThisComponentId()).size();
            measureFrom = System.nanoTime() + NativeWordCount.Lines.nanos(conf.get("workload.warmup.secs"));
            measureTo = measureFrom + NativeWordCount.Lines.nanos(conf.get("workload.measure.secs"));
        }

        @Override
        public void emitBatch(long txid, TridentCollector collector) {
            // The tasks take a batch each in turn.
            if (txid % taskCount != taskIndex || System.nanoTime() >= measureTo) return;
            EMITTED.add(txid);
            for (long line = (txid - 1) * batchLines; line < txid * batchLines; line++) {
                collector.emit(new Values(sentences.get((int) (line % sentences.size()))));
            }
        }

        @Override
        public void ack(long txid) {
            long now = System.nanoTime();
            if (now >= measureFrom && now < measureTo) measured += batchLines;
            if (taskIndex > 0 || now < measureTo || txid < EMITTED.last() || reported) return;
            reported = true;
            long emitted = EMITTED.size() * batchLines;
            Map<String, Long> expected = new HashMap<>();
            for (int i = 0; i < sentences.size(); i++) {
                long times = emitted / sentences.size() + (i < emitted % sentences.size() ? 1 : 0);
                if (times > 0) for (String word : sentences.get(i).split(" ")) expected.merge(word, times, Long::sum);
            }
            String result = String.format("{\"counts_ok\": %b, \"lines_per_sec\": %.0f}",
                emitted > 0 && expected.equals(COUNTS), measured * 1e9 / (measureTo - measureFrom));
            try {
                Files.move(Files.writeString(out.resolve("result.tmp"), result), out.resolve("result.json"), StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() {}

        @Override
        public Map<String, Object> getComponentConfiguration() {
            return null;
        }

        @Override
        public Fields getOutputFields() {
            return new Fields("sentence");
        }
    }

    public static class Split implements FlatMapFunction {
        @Override
        public Iterable<Values> execute(TridentTuple tuple) {
            List<Values> words = new ArrayList<>();
            for (String word : tuple.getString(0).split(" ")) words.add(new Values(word));
            return words;
        }
    }

    public static class Note implements Consumer {
        @Override
        public void accept(TridentTuple tuple) {
            COUNTS.put(tuple.getString(0), tuple.getLong(1));
        }
    }

    public static void main(String[] args) throws Exception {
        TridentTopology topology = new TridentTopology();
        topology.newStream("lines", new Lines())
            .parallelismHint(2)
            .flatMap(new Split(), new Fields("word"))
            .groupBy(new Fields("word"))
            .persistentAggregate(new MemoryMapState.Factory(), new Count(), new Fields("count"))
            .parallelismHint(2)
            .newValuesStream()
            .peek(new Note());
        StormSubmitter.submitTopology("word-count", new Config(), topology.build());
    }
}

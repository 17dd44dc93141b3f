import java.util.stream.LongStream;
import org.apache.storm.utils.DRPCClient;
import org.apache.storm.utils.Utils;

/** RoundTrips PORT WARMUP_SECS MEASURE_SECS: calls "echo" one call at a time, and prints the median and p99 in ms. */
public class RoundTrips {
    public static void main(String[] args) throws Exception {
        try (DRPCClient client = new DRPCClient(Utils.readStormConfig(), "127.0.0.1", Integer.parseInt(args[0]))) {
            callFor(client, Integer.parseInt(args[1]));
            long[] nanos = callFor(client, Integer.parseInt(args[2]));
            System.out.println("ms " + nanos[nanos.length / 2] / 1e6 + " " + nanos[nanos.length * 99 / 100] / 1e6);
        }
    }

    private static long[] callFor(DRPCClient client, int secs) throws Exception {
        LongStream.Builder nanos = LongStream.builder();
        long end = System.nanoTime() + secs * 1_000_000_000L;
        for (int count = 0; System.nanoTime() < end; count++) {
            String sent = "call " + count;
            long start = System.nanoTime();
            String result = client.execute("echo", sent);
            nanos.add(System.nanoTime() - start);
            if (!result.equals(sent)) {
                throw new IllegalStateException("sent " + sent + ", and got " + result);
            }
        }
        return nanos.build().sorted().toArray();
    }
}

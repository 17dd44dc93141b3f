import java.io.File;
import java.util.Map;
import org.apache.storm.daemon.drpc.DRPC;
import org.apache.storm.daemon.drpc.DRPCThrift;
import org.apache.storm.generated.DistributedRPC;
import org.apache.storm.generated.DistributedRPCInvocations;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.security.auth.ThriftConnectionType;
import org.apache.storm.security.auth.ThriftServer;
import org.apache.storm.utils.Utils;

/** Storm's DRPC server on its two Thrift ports. Its own launcher is in storm-webapp, with Jetty. */
public class StormDrpcServer {
    public static void main(String[] args) throws Exception {
        Map<String, Object> conf = Utils.readStormConfig();
        DRPCThrift calls = new DRPCThrift(new DRPC(new StormMetricsRegistry(), conf));
        var forClients = new DistributedRPC.Processor<>(calls);
        var forWorkers = new DistributedRPCInvocations.Processor<>(calls);
        new Thread(new ThriftServer(conf, forClients, ThriftConnectionType.DRPC)::serve).start();
        new Thread(new ThriftServer(conf, forWorkers, ThriftConnectionType.DRPC_INVOCATIONS)::serve).start();
        // It lasts as long as the scratch cluster whose home this is, and whoever started it.
        ProcessHandle starter = ProcessHandle.current().parent().orElseThrow();
        while (starter.isAlive() && new File(System.getProperty("storm.home")).exists()) {
            Thread.sleep(100);
        }
        Runtime.getRuntime().halt(0);
    }
}

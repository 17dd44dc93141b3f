import java.util.List;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.filter.DestinationMapEntry;
import org.apache.activemq.security.*;

/** ActiveMQ on KahaDB, with one user, who may use only queues and topics whose names begin with "open.". */
public class Broker {
  /** The arguments are the user, the password, and the URIs to listen on. */
  public static void main(String[] args) throws Exception {
    var broker = new BrokerService();
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    broker.setDataDirectory("data");
    var users = new SimpleAuthenticationPlugin(List.of(new AuthenticationUser(args[0], args[1], "users")));
    var rights = new DefaultAuthorizationMap(List.<DestinationMapEntry>of(open(true), open(false)));
    broker.setPlugins(new BrokerPlugin[] {users, new AuthorizationPlugin(rights)});
    for (int index = 2; index < args.length; index++) broker.addConnector(args[index]);
    broker.start();
    broker.waitUntilStopped();
  }

  private static AuthorizationEntry open(boolean isQueue) throws Exception {
    var entry = new AuthorizationEntry();
    if (isQueue) entry.setQueue("open.>");
    else entry.setTopic("open.>");
    entry.setRead("users");
    entry.setWrite("users");
    entry.setAdmin("users");
    return entry;
  }
}

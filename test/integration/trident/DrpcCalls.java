import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import org.apache.storm.generated.AuthorizationException;
import org.apache.storm.generated.DRPCExecutionException;
import org.apache.storm.utils.DRPCClient;
import org.apache.storm.utils.Utils;

/** DrpcCalls HOST PORT [FUNCTION ARGS]...: prints each outcome. Arguments and results are percent-encoded. */
public class DrpcCalls {
    public static void main(String[] args) throws Exception {
        try (DRPCClient client = new DRPCClient(Utils.readStormConfig(), args[0], Integer.parseInt(args[1]))) {
            for (int at = 2; at < args.length; at += 2) {
                System.out.println("=> " + outcome(client, args[at], URLDecoder.decode(args[at + 1], StandardCharsets.UTF_8)));
            }
        }
    }

    private static String outcome(DRPCClient client, String function, String arguments) throws Exception {
        try {
            return URLEncoder.encode(client.execute(function, arguments), StandardCharsets.UTF_8);
        } catch (DRPCExecutionException error) {
            return error.get_type() + ": " + error.get_msg();
        } catch (AuthorizationException error) {
            return "AuthorizationException: " + error.get_msg();
        }
    }
}

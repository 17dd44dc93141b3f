import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.zip.CRC32;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/** Kafka's own clients, as a witness that shares no code with ours. It answers each line of JSON with one. */
public class JavaClient {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Map<String, Producer<byte[], byte[]>> producers = new HashMap<>();
  static String brokers;
  static Admin admin;

  public static void main(String[] args) throws Exception {
    brokers = args[0];
    admin = Admin.create(Map.of("bootstrap.servers", brokers));
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = lines.readLine()) != null; ) {
      Map<String, Object> answer = new HashMap<>();
      try {
        answer.put("result", answer(JSON.readTree(line)));
      } catch (Exception error) {
        answer.put("error", error.toString());
      }
      System.out.write(JSON.writeValueAsBytes(answer));
      System.out.println();
    }
    Runtime.getRuntime().halt(0);
  }

  static Object answer(JsonNode call) throws Exception {
    String topic = call.path("topic").asText();
    int partitions = call.path("partitions").asInt();
    switch (call.get("do").asText()) {
      case "create":
        var created = new NewTopic(topic, partitions, (short) call.path("replicas").asInt(1));
        return admin.createTopics(List.of(created.configs(texts(call.get("config"))))).all().get();
      case "grow":
        return admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
      case "trim":
        var before = RecordsToDelete.beforeOffset(call.get("offset").asLong());
        return admin.deleteRecords(Map.of(new TopicPartition(topic, 0), before)).all().get();
      case "offsets":
        Map<String, Long> offsets = new TreeMap<>();
        admin.listConsumerGroupOffsets(call.get("group").asText()).partitionsToOffsetAndMetadata().get()
            .forEach((place, stored) -> offsets.put(place.toString(), stored.offset()));
        return offsets;
      case "count":
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        for (var each : admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions()) {
          ends.put(new TopicPartition(topic, each.partition()), OffsetSpec.latest());
        }
        return admin.listOffsets(ends).all().get().values().stream().mapToLong(end -> end.offset()).sum();
      case "checksum":
        var sum = new LongAdder();
        read(topic, record -> {
          var crc = new CRC32();
          crc.update((record.key() + record.value()).getBytes(StandardCharsets.UTF_8));
          sum.add(crc.getValue());
        });
        return sum.sum();
      case "send":
        return send(topic, call);
      default:
        List<Object> found = new ArrayList<>();
        read(topic, record -> {
          Map<String, String> headers = new LinkedHashMap<>();
          record.headers().forEach(header -> headers.put(header.key(), new String(header.value(), StandardCharsets.UTF_8)));
          found.add(Arrays.asList(record.partition(), record.offset(), record.key(), record.value(), headers));
        });
        return found;
    }
  }

  static Object send(String topic, JsonNode call) throws Exception {
    Map<String, Object> config = new HashMap<>(texts(call.get("config")));
    config.put("bootstrap.servers", brokers);
    var producer = producers.computeIfAbsent(config.toString(), unused -> {
      var made = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
      if (config.containsKey("transactional.id")) made.initTransactions();
      return made;
    });
    if (call.path("begin").asBoolean()) producer.beginTransaction();
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (JsonNode each : call.get("records")) {
      Integer partition = each.has("partition") ? each.get("partition").asInt() : null;
      Long timestamp = each.has("timestamp") ? each.get("timestamp").asLong() : null;
      var record = new ProducerRecord<>(topic, partition, timestamp, bytes(each.get("key")), bytes(each.get("value")));
      each.path("headers").properties().forEach(header -> record.headers().add(header.getKey(), bytes(header.getValue())));
      sent.add(producer.send(record));
    }
    producer.flush();
    for (var future : sent) future.get();
    if (call.path("end").asText().equals("commit")) producer.commitTransaction();
    if (call.path("end").asText().equals("abort")) producer.abortTransaction();
    return null;
  }

  static void read(String topic, java.util.function.Consumer<ConsumerRecord<String, String>> take) {
    Map<String, Object> config = Map.of("bootstrap.servers", brokers, "auto.offset.reset", "earliest",
        "isolation.level", "read_committed", "fetch.max.wait.ms", 10);
    try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      var places = consumer.partitionsFor(topic).stream().map(each -> new TopicPartition(topic, each.partition())).toList();
      consumer.assign(places);
      var ends = consumer.endOffsets(places);
      while (places.stream().anyMatch(place -> consumer.position(place) < ends.get(place))) {
        consumer.poll(Duration.ofMillis(50)).forEach(take);
      }
    }
  }

  /** Text, or a list of byte values. */
  static byte[] bytes(JsonNode node) {
    if (node == null || node.isNull()) return null;
    if (!node.isArray()) return node.asText().getBytes(StandardCharsets.UTF_8);
    byte[] bytes = new byte[node.size()];
    for (int index = 0; index < bytes.length; index++) bytes[index] = (byte) node.get(index).asInt();
    return bytes;
  }

  static Map<String, String> texts(JsonNode node) {
    Map<String, String> texts = new TreeMap<>();
    if (node != null) node.properties().forEach(entry -> texts.put(entry.getKey(), entry.getValue().asText()));
    return texts;
  }
}

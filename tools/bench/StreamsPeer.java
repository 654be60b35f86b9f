import module java.base;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.tartarus.snowball.ext.EnglishStemmer;

/**
 * The worker's peer on Kafka Streams. It decodes, stems and scores each post, regroups the posts by
 * account, stores each once and keeps the account's tally. Its weights are fixed: it never trains.
 *
 * <p>Its arguments are a broker, a topic and a state folder. It answers each line on stdin with its
 * counts of records, posts and accounts, and ends when stdin does.
 */
public class StreamsPeer {
    private static final String POSTS = "posts", TALLIES = "tallies";
    private static final AtomicLong read = new AtomicLong(), posts = new AtomicLong(), accounts = new AtomicLong();

    /** Turns a record into its account and a value that holds the post's id, score and terms. */
    private static class Scorer {
        private final ObjectMapper json = new ObjectMapper();
        private final Pattern token = Pattern.compile("[#@]?\\w+", Pattern.UNICODE_CHARACTER_CLASS);
        private final EnglishStemmer stemmer = new EnglishStemmer();
        private final Map<String, int[]> known = new HashMap<>();
        private final float[] weights = new float[1 << 18];

        Scorer() {
            Random random = new Random(0);
            for (int i = 0; i < weights.length; i++) weights[i] = (float) random.nextGaussian();
        }

        KeyValue<String, byte[]> score(byte[] key, byte[] record) {
            JsonNode post;
            try {
                post = json.readTree(record);
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
            Set<Integer> terms = new HashSet<>();
            for (String chunk : post.get("text").asText().split(" ")) {
                if (chunk.startsWith("http")) continue;
                for (int term : known.computeIfAbsent(chunk, this::termsOf)) terms.add(term);
            }
            ByteBuffer value = ByteBuffer.allocate(12 + 4 * terms.size()).position(12);
            float score = 0;
            for (int term : terms) {
                value.putInt(term);
                score += weights[term & (weights.length - 1)];
            }
            value.putLong(0, post.get("id").asLong()).putFloat(8, score);
            return KeyValue.pair(post.get("user").get("id").asText(), value.array());
        }

        private int[] termsOf(String chunk) {
            String folded = Normalizer.normalize(chunk.toLowerCase(), Normalizer.Form.NFKD);
            return token.matcher(folded).results().mapToInt(match -> stemHash(match.group())).toArray();
        }

        private int stemHash(String word) {
            stemmer.setCurrent(word);
            stemmer.stem();
            return stemmer.getCurrent().hashCode();
        }
    }

    /** Stores each post once, and adds it to its account's count and sum of scores. */
    private static class Tallier implements Processor<String, byte[], Void, Void> {
        private KeyValueStore<String, byte[]> held, tallies;

        @Override
        public void init(ProcessorContext<Void, Void> context) {
            held = context.getStateStore(POSTS);
            tallies = context.getStateStore(TALLIES);
        }

        @Override
        public void process(Record<String, byte[]> record) {
            String account = record.key();
            ByteBuffer post = ByteBuffer.wrap(record.value());
            if (held.putIfAbsent(account + ":" + post.getLong(0), record.value()) == null) {
                byte[] before = tallies.get(account);
                ByteBuffer tally = ByteBuffer.wrap(before == null ? new byte[8] : before.clone());
                tally.putInt(0, tally.getInt(0) + 1).putFloat(4, tally.getFloat(4) + post.getFloat(8));
                tallies.put(account, tally.array());
                if (before == null) count(accounts);
                count(posts);
            }
            count(read);
        }

        // Only the one stream thread writes, so counting needs no lock.
        private static void count(AtomicLong counter) {
            counter.lazySet(counter.getPlain() + 1);
        }
    }

    static void main(String[] arguments) throws IOException {
        StreamsBuilder builder = new StreamsBuilder();
        for (String name : new String[] {POSTS, TALLIES}) {
            var store = Stores.persistentKeyValueStore(name);
            builder.addStateStore(Stores.keyValueStoreBuilder(store, Serdes.String(), Serdes.ByteArray()).withCachingEnabled());
        }
        builder.stream(arguments[1], Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
            .map(new Scorer()::score)
            .repartition(Repartitioned.with(Serdes.String(), Serdes.ByteArray()))
            .process(Tallier::new, POSTS, TALLIES);
        Properties settings = new Properties();
        settings.put("bootstrap.servers", arguments[0]);
        settings.put("application.id", arguments[1]);
        settings.put("state.dir", arguments[2]);
        settings.put("producer.batch.size", 256 * 1024);
        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        streams.start();
        while (System.in.read() >= 0 && !streams.state().hasStartedOrFinishedShuttingDown()) {
            IO.println(read + " " + posts + " " + accounts);
        }
        System.exit(0);
    }
}

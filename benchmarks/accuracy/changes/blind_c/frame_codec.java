// what: Encoder.encode allocates a new scratch buffer for each frame; the checksum and the payload builder are tidied.
// verdict: regressed
// culprit: Encoder.encode
// kind: alloc|gc
class Encoder {
    static final int MAX_FRAME = 2048;
    byte[] scratch = new byte[MAX_FRAME];
    int encode(byte[] payload) {
#if HEAD
        scratch = new byte[MAX_FRAME];
#endif
        scratch[0] = (byte) (payload.length >> 8);
        scratch[1] = (byte) payload.length;
        System.arraycopy(payload, 0, scratch, 2, payload.length);
        return payload.length + 2;
    }
}
class Channel {
    long sent;
    static int checksum(byte[] frame, int length) {
        int sum = 1;
        for (int i = 0; i < length; i++) {
#if HEAD
            sum = step(sum, frame[i]);
#else
            sum = (sum ^ (sum >>> 7)) * 40503 + frame[i];
#endif
        }
        return sum;
    }
#if HEAD
    static int step(int sum, byte next) { return (sum ^ (sum >>> 7)) * 40503 + next; }
#endif
    void send(byte[] frame, int length) {
        sent += checksum(frame, length);
    }
}
public class Main {
    static void stamp(byte[] payload, int sequence) {
#if HEAD
        for (int shift = 0; shift < 4; shift++) payload[shift] = (byte) (sequence >> (8 * shift));
#else
        for (int i = 0; i < 4; i++) payload[i] = (byte) (sequence >> (i * 8));
#endif
    }
    static void publish(Encoder encoder, Channel channel, byte[] payload, int sequence) {
        stamp(payload, sequence);
        int length = encoder.encode(payload);
        channel.send(encoder.scratch, length);
    }
    public static void main(String[] args) {
        Encoder encoder = new Encoder();
        Channel channel = new Channel();
        byte[] payload = new byte[160];
        for (int sequence = 0; sequence < 1500000; sequence++) {
            publish(encoder, channel, payload, sequence);
        }
        System.out.println(channel.sent);
    }
}

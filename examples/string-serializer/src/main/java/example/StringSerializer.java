package example;

import java.nio.ByteBuffer;

/** Writes a string as its length and its characters, each in seven-bit groups. */
public final class StringSerializer {
  private static final int MORE = 0x80;

  public void write(String text, ByteBuffer target) {
    writeNumber(text.length(), target);
    for (int i = 0; i < text.length(); i++) {
      writeNumber(text.charAt(i), target);
    }
  }

  public String read(ByteBuffer source) {
    char[] characters = new char[readNumber(source)];
    for (int i = 0; i < characters.length; i++) {
      characters[i] = (char) readNumber(source);
    }
    return new String(characters);
  }

  private static void writeNumber(int number, ByteBuffer target) {
    for (; number >= MORE; number >>>= 7) {
      target.put((byte) (number | MORE));
    }
    target.put((byte) number);
  }

  private static int readNumber(ByteBuffer source) {
    int number = 0;
    for (int shift = 0; ; shift += 7) {
      int group = source.get();
      number |= (group & (MORE - 1)) << shift;
      if ((group & MORE) == 0) {
        return number;
      }
    }
  }
}

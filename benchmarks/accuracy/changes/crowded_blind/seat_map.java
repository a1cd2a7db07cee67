// what: a seat's hash code becomes the sum of its fields, so the booking map's buckets collide
// verdict: regressed
// culprit: hashCode|book
// kind: cpu
// causal: return coach + row + place;
import java.util.HashMap;
import java.util.Map;

public class Main {
#if HEAD
  private static final Map<Seat, int[]> bookings = new HashMap<>();
#else
  static Map<Seat, int[]> bookings = new HashMap<>();
#endif

  static int book(Seat seat, int fare) {
    int[] takings = bookings.get(seat);
    if (takings == null) {
#if HEAD
      bookings.put(seat, takings = new int[1]);
#else
      takings = new int[1];
      bookings.put(seat, takings);
#endif
    }
    return takings[0] += fare;
  }

  static int fare(Seat seat) {
#if HEAD
    return 20 + (seat.isFirstClass() ? 35 : 0) + (seat.place == 0 ? 3 : 0);
#else
    return 20 + (seat.coach < 2 ? 35 : 0) + (seat.place == 0 ? 3 : 0);
#endif
  }

  public static void main(String[] args) {
    long sum = 0;
    int seed = 1;
    for (int i = 0; i < 9700000; i++) {
      seed = seed * 1664525 + 1013904223;
      Seat seat = new Seat((seed >>> 8) % 3, (seed >>> 14) % 30, (seed >>> 24) % 3);
#if HEAD
      sum += book(seat, fare(seat));
#else
      sum = sum + book(seat, fare(seat));
#endif
    }
    System.out.println(sum + bookings.size());
  }
}
// file: Seat.java
final class Seat {
  final int coach, row, place;

  Seat(int coach, int row, int place) {
    this.coach = coach;
    this.row = row;
    this.place = place;
  }

#if HEAD
  boolean isFirstClass() {
    return coach < 2;
  }

#endif
  @Override
  public boolean equals(Object other) {
#if HEAD
    return other instanceof Seat seat && coach == seat.coach && row == seat.row && place == seat.place;
#else
    if (!(other instanceof Seat)) return false;
    Seat seat = (Seat) other;
    return coach == seat.coach && row == seat.row && place == seat.place;
#endif
  }

  @Override
  public int hashCode() {
#if HEAD
    return coach + row + place;
#else
    return (coach * 32 + row) * 4 + place;
#endif
  }
}

// what: the outline is rendered into one shared builder in place of a string for each node, which needs a new signature
// verdict: improved
// culprit: render
// kind: alloc|cpu|gc
// causal: text = text.concat(render(child));
import java.util.ArrayList;
import java.util.List;

public class Main {
  static final class Node {
    final String title;
#if HEAD
    final List<Node> children = new ArrayList<>(4);
#else
    List<Node> children = new ArrayList<>();
#endif

    Node(String title) {
      this.title = title;
    }
  }

#if HEAD
  static Node buildTree(int depth, int number) {
#else
  static Node grow(int depth, int number) {
#endif
    Node node = new Node("Section number ".concat(Integer.toString(number)));
    int width = depth == 0 ? 0 : depth == 1 ? 40 : 3;
#if HEAD
    for (int i = 0; i < width; i++) node.children.add(buildTree(depth - 1, number * 3 + i));
#else
    for (int i = 0; i < width; i++) node.children.add(grow(depth - 1, number * 3 + i));
#endif
    return node;
  }

#if HEAD
  static StringBuilder render(Node node, StringBuilder out) {
    out.append("<li>").append(node.title);
    for (Node child : node.children) render(child, out);
    return out.append("</li>");
#else
  static String render(Node node) {
    String text = "<li>".concat(node.title);
    for (Node child : node.children) text = text.concat(render(child));
    return text.concat("</li>");
#endif
  }

  static String page(Node root) {
#if HEAD
    return render(root, new StringBuilder()).toString();
#else
    return render(root);
#endif
  }

  static int etag(String page) {
    int tag = page.length();
#if HEAD
    for (int i = 0, end = page.length(); i < end; i += 16) tag = 31 * tag + page.charAt(i);
#else
    for (int i = 0; i < page.length(); i += 16) tag = tag * 31 + page.charAt(i);
#endif
    return tag;
  }

  public static void main(String[] args) {
#if HEAD
    Node root = buildTree(3, 1);
#else
    Node root = grow(3, 1);
#endif
    long sum = 0;
    for (int request = 0; request < 3000; request++) sum += etag(page(root)) ^ request;
    System.out.println(sum);
  }
}

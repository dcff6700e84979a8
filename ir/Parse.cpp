#include "ir/Build.h"
#include "ir/Text.h"
#include "ir/Verify.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

namespace aclang::ir {
namespace {

constexpr unsigned deepestNesting = 2000;

class Parser {
public:
  Parser(std::string_view text, const std::string &fileName)
      : text(text), textFile(std::make_shared<const std::string>(fileName)) {}

  Module run() {
    require("(");
    require("aclang-ir");
    if (auto version = toNumber<int64_t>(next()); version < 1 || version > textVersion)
      fail(concat("this is IR of version ", version, "; the newest known is ", textVersion));
    require(")");
    Module module;
    while (!peek().empty()) {
      Location location = readLocation();
      require("(");
      std::string_view keyword = next();
      if (keyword == "struct" || keyword == "union" || keyword == "closure") {
        readRecord(keyword);
      } else if (keyword == "global") {
        Var variable;
        read(variable);
      } else if (keyword == Function::keyword) {
        auto function = readFields<Function>();
        function.location = location;
        module.functions[function.name] = function;
      } else if (keyword == Region::keyword) {
        module.regions.push_back(readFields<Region>());
        module.regions.back().location = location;
      } else {
        fail(concat("unknown definition '", keyword, "'"));
      }
      require(")");
    }
    try {
      verify(module);
    } catch (const std::logic_error &error) {
      fail(error.what());
    }
    return module;
  }

private:
  /// Bounds the recursion, whatever the input.
  struct Nested {
    explicit Nested(Parser &parser) : parser(parser) {
      if (++parser.depth > deepestNesting)
        parser.fail("nested too deeply");
    }
    ~Nested() { --parser.depth; }
    Parser &parser;
  };

  [[noreturn]] void fail(const std::string &message) const {
    auto line = static_cast<unsigned>(std::ranges::count(text.substr(0, position), '\n') + 1);
    throw UserError({textFile, line, 1}, message);
  }

  std::string_view next() {
    auto isSpace = [&] { return std::isspace(static_cast<unsigned char>(text[position])) != 0; };
    auto isBracket = [&] { return std::string_view("(){}").find(text[position]) != text.npos; };
    while (position < text.size() && isSpace())
      ++position;
    size_t start = position;
    if (position == text.size())
      return {};
    if (isBracket()) {
      ++position;
    } else if (text[position] == '"') {
      for (++position; position < text.size() && text[position] != '"'; ++position)
        position += text[position] == '\\' ? 1 : 0;
      if (position++ >= text.size())
        fail("unterminated string");
    } else {
      while (position < text.size() && !isSpace() && !isBracket())
        ++position;
    }
    return text.substr(start, position - start);
  }

  std::string_view peek() {
    size_t saved = position;
    std::string_view token = next();
    position = saved;
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && !next().empty(); }

  void require(std::string_view token) {
    if (!accept(token))
      fail(concat("expected '", token, "', found '", peek(), "'"));
  }

  template <class Number> Number toNumber(std::string_view token) const {
    Number value{};
    auto [end, error] = std::from_chars(token.begin(), token.end(), value);
    if (error != std::errc() || end != token.end())
      fail(concat("expected a number, found '", token, "'"));
    return value;
  }

  Location readLocation() {
    size_t saved = position;
    if (accept("(") && accept("file")) {
      std::string name;
      read(name);
      sourceFile = std::make_shared<const std::string>(name);
      require(")");
    } else {
      position = saved;
    }
    if (!peek().starts_with('#'))
      return {};
    std::string_view token = next().substr(1);
    size_t colon = token.find(':');
    return {sourceFile ? sourceFile : textFile, toNumber<unsigned>(token.substr(0, colon)),
            toNumber<unsigned>(token.substr(colon + 1))};
  }

  void readRecord(std::string_view keyword) {
    std::string name(next());
    if (!name.starts_with('@'))
      fail("expected a record's name");
    Record record{
        .name = name.substr(1), .isUnion = keyword == "union", .isClosure = keyword == "closure"};
    record.size = toNumber<uint64_t>(next());
    record.alignment = toNumber<uint64_t>(next());
    while (accept("(")) {
      Field &field = record.fields.emplace_back();
      read(field.name);
      read(field.type);
      field.offset = toNumber<uint64_t>(next());
      require(")");
    }
    records[name] = Type::record(std::make_shared<const Record>(std::move(record)));
  }

  Type toType(std::string_view token) {
    Nested nested(*this);
    if (token.ends_with('*'))
      return Type::pointer(toType(token.substr(0, token.size() - 1)));
    if (size_t open = token.find_last_of("[<");
        open != token.npos && (token.ends_with(']') || token.ends_with('>'))) {
      auto length = toNumber<uint64_t>(token.substr(open + 1, token.size() - open - 2));
      Type element = toType(token.substr(0, open));
      return token.ends_with(']') ? Type::array(element, length) : Type::vector(element, length);
    }
    if (auto record = records.find(std::string(token)); record != records.end())
      return record->second;
    std::vector<Type> simple = {Type(), Type::boolean(), Type::floating(32), Type::floating(64)};
    for (unsigned bits : {8, 16, 32, 64})
      simple.insert(simple.end(), {Type::integer(bits, true), Type::integer(bits, false)});
    auto found = std::ranges::find(simple, token, &Type::str);
    if (found == simple.end())
      fail(concat("unknown type '", token, "'"));
    return *found;
  }

  template <class Node> Node readFields() {
    Node node{};
    // Fields that an older version lacks keep their defaults.
    std::apply([&](auto &...field) { ((peek() == ")" ? void() : read(field)), ...); },
               node.fields());
    return node;
  }

  template <size_t Kind = 0> Stmt readStmt(std::string_view keyword) {
    if constexpr (Kind == std::variant_size_v<StmtNode>) {
      fail(concat("unknown statement '", keyword, "'"));
    } else {
      using Node = std::variant_alternative_t<Kind, StmtNode>;
      return keyword == Node::keyword ? Stmt(readFields<Node>()) : readStmt<Kind + 1>(keyword);
    }
  }

  void read(Block &block) {
    Nested nested(*this);
    require("{");
    while (!accept("}")) {
      Location location = readLocation();
      require("(");
      block.push_back(readStmt(next()));
      block.back().location = location;
      require(")");
    }
  }

  template <class Node>
    requires requires { Node::keyword; }
  void read(Node &node) {
    require("(");
    require(Node::keyword);
    node = readFields<Node>();
    require(")");
  }

  template <class Element> void read(std::vector<Element> &list) {
    require("{");
    while (!accept("}"))
      read(list.emplace_back());
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  void read(Enum &value) {
    std::vector<std::string_view> known = spellings(value);
    auto found = std::ranges::find(known, peek());
    if (found == known.end())
      fail(concat("unexpected '", peek(), "'"));
    next();
    value = static_cast<Enum>(found - known.begin());
  }

  void read(bool &value) {
    value = accept("true");
    if (!value)
      require("false");
  }

  void read(int64_t &value) { value = toNumber<int64_t>(next()); }
  void read(Type &type) { type = toType(next()); }

  void read(std::string &value) {
    std::string_view token = next();
    if (!token.starts_with('"'))
      fail(concat("expected a string, found '", token, "'"));
    for (size_t i = 1; i + 1 < token.size(); ++i)
      value += token[token[i] == '\\' ? ++i : i];
  }

  void read(Var &result) {
    require("(");
    std::string name(next());
    if (!name.starts_with('%'))
      fail(concat("expected a variable, found '", name, "'"));
    Variable variable{.name = name.substr(1)};
    read(variable.type);
    if (peek() != ")") {
      read(variable.storage);
      read(variable.symbol);
      read(variable.value);
      if (peek() != ")")
        variable.alignment = toNumber<uint64_t>(next());
    }
    require(")");
    Var &known = variables[name];
    if (!known || known->type != variable.type || known->storage != variable.storage)
      known = std::make_shared<const Variable>(std::move(variable));
    result = known;
  }

  void read(Expr &expr) {
    Nested nested(*this);
    std::string_view token = next();
    if (token == "_")
      return;
    if (token.starts_with('%')) {
      auto found = variables.find(std::string(token));
      if (found == variables.end())
        fail(concat("'", token, "' is not declared"));
      expr = use(found->second);
    } else if (token == "(") {
      expr = readOperation();
    } else {
      size_t colon = token.find(':');
      Type type = toType(token.substr(colon + 1));
      if (!type.isScalar())
        fail("a constant must be a scalar");
      expr = type.isFloat() ? real(type, toNumber<double>(token.substr(0, colon)))
                            : integer(type, toNumber<int64_t>(token.substr(0, colon)));
    }
  }

  Expr readOperation() {
    std::optional<Op> op = opNamed(peek());
    if (!op)
      fail(concat("unknown operation '", peek(), "'"));
    next();
    ExprNode node{.op = *op};
    read(node.type);
    if (node.is(Op::Math) || node.is(Op::Adjustable))
      node.name = next();
    if (node.is(Op::Member) || node.is(Op::Lane))
      read(node.integer);
    while (!accept(")"))
      read(node.operands.emplace_back());
    return std::make_shared<const ExprNode>(std::move(node));
  }

  std::string_view text;
  size_t position = 0;
  unsigned depth = 0;
  std::shared_ptr<const std::string> textFile;
  std::shared_ptr<const std::string> sourceFile;
  std::map<std::string, Var> variables;
  std::map<std::string, Type> records;
};

} // namespace

Module parse(std::string_view text, const std::string &fileName) {
  return Parser(text, fileName).run();
}

} // namespace aclang::ir

#include "ir/Names.h"
#include "ir/Text.h"
#include "ir/Walk.h"

#include <array>
#include <charconv>
#include <iomanip>

namespace aclang::ir {
namespace {

class Printer {
public:
  std::string run(Module module) {
    for (auto &[name, function] : module.functions)
      located(function, function.location);
    for (Region &region : module.regions)
      located(region, region.location);
    return concat("(aclang-ir ", textVersion, ")\n", header, out.str(), "\n");
  }

private:
  template <class Node> void located(Node &node, const Location &location) {
    out << "\n" << std::string(2 * depth, ' ');
    if (location) {
      if (*location.file != file)
        out << "(file " << std::quoted(file = *location.file) << ") ";
      out << "#" << location.line << ":" << location.column << " ";
    }
    write(node);
  }

  template <class Node>
    requires requires { Node::keyword; }
  void write(Node &node) {
    out << "(" << Node::keyword;
    size_t remaining = std::tuple_size_v<decltype(node.fields())>;
    auto writeField = [&]<class Field>(Field &field) {
      --remaining;
      // A reader takes a missing last flag for false.
      if constexpr (std::is_same_v<Field, bool>)
        if (remaining == 0 && !field)
          return;
      out << " ";
      write(field);
    };
    std::apply([&](auto &...field) { (writeField(field), ...); }, node.fields());
    out << ")";
  }

  void write(Block &block) {
    out << "{";
    ++depth;
    for (Stmt &stmt : block)
      std::visit([&](auto &node) { located(node, stmt.location); }, stmt.node);
    --depth;
    out << "}";
  }

  template <class Element> void write(std::vector<Element> &list) {
    out << "{";
    for (Element &element : list) {
      out << (&element == &list.front() ? "" : " ");
      write(element);
    }
    out << "}";
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  void write(Enum value) {
    out << spellings(value)[static_cast<size_t>(value)];
  }

  void write(bool value) { out << (value ? "true" : "false"); }
  void write(int64_t value) { out << value; }
  void write(const std::string &text) { out << std::quoted(text); }
  void write(const Type &type) { out << spell(type); }
  void write(const Var &variable) { out << declaration(variable); }
  void write(const Expr &expr) { out << spell(expr); }

  std::string declaration(const Var &variable) {
    std::string text =
        concat("(%", variables.of(variable.get(), variable->name), " ", spell(variable->type));
    if (variable->storage != Storage::Automatic || !variable->symbol.empty() ||
        variable->alignment != 0)
      text += concat(" ", spellings(Storage{})[static_cast<size_t>(variable->storage)], " ",
                     std::quoted(variable->symbol), " ", spell(variable->value), " ",
                     variable->alignment);
    return text + ")";
  }

  std::string spell(const Type &type) {
    if (type.isPointer())
      return spell(type.element()) + "*";
    if (type.isArray())
      return concat(spell(type.element()), "[", type.length(), "]");
    if (!type.isRecord())
      return type.str();
    const Record &record = type.record();
    if (!records.knows(&record)) {
      std::string text =
          concat("(", record.isUnion ? "union" : (record.isClosure ? "closure" : "struct"), " @",
                 records.of(&record, record.name), " ", record.size, " ", record.alignment);
      for (const Field &field : record.fields)
        text +=
            concat(" (", std::quoted(field.name), " ", spell(field.type), " ", field.offset, ")");
      header += text + ")\n";
    }
    return "@" + records.of(&record, record.name);
  }

  std::string spell(const Expr &expr) {
    if (!expr)
      return "_";
    if (expr->is(Op::Int))
      return concat(expr->integer, ":", spell(expr->type));
    if (expr->is(Op::Float)) {
      std::array<char, 32> digits{};
      std::to_chars(digits.begin(), digits.end(), expr->real);
      return concat(digits.data(), ":", spell(expr->type));
    }
    if (const Var &variable = expr->variable) {
      if (!variables.knows(variable.get())) {
        std::string text = declaration(variable);
        header += "(global " + text + ")\n";
      }
      return "%" + variables.of(variable.get(), variable->name);
    }
    std::string text = concat("(", nameOf(expr->op), " ", spell(expr->type));
    if (expr->is(Op::Math) || expr->is(Op::Adjustable))
      text += " " + expr->name;
    if (expr->is(Op::Member) || expr->is(Op::Lane))
      text += concat(" ", expr->integer);
    for (const Expr &operand : expr->operands)
      text += " " + spell(operand);
    return text + ")";
  }

  std::string header;
  std::ostringstream out;
  std::string file;
  size_t depth = 0;
  Names variables;
  Names records;
};

} // namespace

std::string print(const Module &module) { return Printer().run(module); }

} // namespace aclang::ir

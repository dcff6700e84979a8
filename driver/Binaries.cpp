#include "driver/Binaries.h"

#include "clang-ext/Frontend.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace aclang::driver {
namespace {

using Elf = llvm::object::ELF64LEFile;

template <class T> T valueOrEmpty(llvm::Expected<T> value) {
  return llvm::expectedToOptional(std::move(value)).value_or(T());
}

llvm::StringRef stringsOf(const Elf &elf, const Elf::Elf_Shdr &section) {
  return valueOrEmpty(elf.getLinkAsStrtab(section));
}

void appendFolders(std::vector<std::string> &folders, llvm::StringRef list, llvm::StringRef user) {
  for (llvm::StringRef folder : llvm::split(list, ':')) {
    bool isRelative = folder.consume_front("$ORIGIN") || folder.consume_front("${ORIGIN}");
    llvm::StringRef origin = llvm::sys::path::parent_path(user);
    folders.push_back((isRelative ? (origin.empty() ? "." : origin.str()) : "") + folder.str());
  }
}

void readDynamic(const Elf &elf, const Elf::Elf_Shdr &section, Binary &binary) {
  llvm::StringRef strings = stringsOf(elf, section);
  for (const Elf::Elf_Dyn &entry :
       valueOrEmpty(elf.getSectionContentsAsArray<Elf::Elf_Dyn>(section))) {
    auto text = [&] { return strings.substr(entry.getVal()).split('\0').first.str(); };
    if (entry.getTag() == llvm::ELF::DT_SONAME)
      binary.name = text();
    if (entry.getTag() == llvm::ELF::DT_NEEDED)
      binary.needed.push_back(text());
    if (entry.getTag() == llvm::ELF::DT_RUNPATH || entry.getTag() == llvm::ELF::DT_RPATH)
      appendFolders(binary.runPaths, text(), binary.path);
  }
}

void readUnits(const Elf &elf, const Elf::Elf_Shdr &section, Binary &binary) {
  binary.unitOffset = section.sh_offset;
  binary.unitBytes = section.sh_size;
  try {
    binary.units =
        image::decodeUnits(llvm::toStringRef(valueOrEmpty(elf.getSectionContents(section))));
  } catch (const std::runtime_error &error) {
    throw ir::UserError(
        {}, concat("cannot read the device code for '", binary.path, "': ", error.what()));
  }
}

/// Returns false for a file that is no program or shared library.
bool withElf(const std::string &path, llvm::function_ref<void(const Elf &)> read) {
  if (!llvm::sys::fs::is_regular_file(path))
    return false;
  auto file = llvm::MemoryBuffer::getFile(path, false, false);
  if (!file || !(*file)->getBuffer().starts_with("\177ELF\2\1"))
    return false;
  std::optional<Elf> elf = llvm::expectedToOptional(Elf::create((*file)->getBuffer()));
  if (!elf || elf->getHeader().e_type == llvm::ELF::ET_REL)
    return false;
  read(*elf);
  return true;
}

void readSymbols(Binary &binary) {
  withElf(binary.path, [&](const Elf &elf) {
    for (const Elf::Elf_Shdr &section : valueOrEmpty(elf.sections()))
      if (section.sh_type == llvm::ELF::SHT_DYNSYM) {
        llvm::StringRef strings = stringsOf(elf, section);
        for (const Elf::Elf_Sym &symbol : valueOrEmpty(elf.symbols(&section)))
          binary.symbols[valueOrEmpty(symbol.getName(strings)).str()] |= symbol.isDefined();
      }
  });
}

bool hasAwaitingRegions(const Binary &binary) {
  return llvm::any_of(binary.units,
                      [](const image::Unit &unit) { return !unit.regionNumbers.empty(); });
}

/// What a linker's arguments say about shared libraries.
struct LibraryArguments {
  LibraryArguments(const std::vector<std::string> &arguments, const std::string &output) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      llvm::StringRef value = arguments[i];
      noteMode(value);
      auto is = [&](llvm::StringRef flag, llvm::StringRef joined) {
        if (value != flag || i + 1 == arguments.size())
          return value.consume_front(joined);
        value = arguments[++i];
        return true;
      };
      if (is("-L", "-L") || is("--library-path", "--library-path="))
        folders.push_back(value.str());
      else if (is("-rpath", "-rpath=") || is("--rpath", "--rpath=") ||
               is("-rpath-link", "-rpath-link=") || is("--rpath-link", "--rpath-link="))
        appendFolders(runPaths, value, output);
      else if (is("-l", "-l") || is("--library", "--library="))
        addLibrary(value);
      else if (!is("-o", "--output=") && !is("-soname", "-soname=") && !is("-plugin", "-plugin=") &&
               !value.starts_with("-") && !value.ends_with(".o") && !value.ends_with(".a"))
        named.push_back(value.str());
    }
    // GNU ld also looks here, for the libraries that others need and for those that it is given.
    for (const char *variable : {"LD_RUN_PATH", "LD_LIBRARY_PATH"})
      if (const char *list = std::getenv(variable))
        appendFolders(runPaths, list, output);
    folders.insert(folders.end(), {"/usr/local/lib64", "/usr/local/lib"});
  }

  std::vector<std::string> folders;
  std::vector<std::string> runPaths;
  /// Paths, and `-l` flags.
  std::vector<std::string> named;

private:
  void noteMode(llvm::StringRef flag) {
    flag = flag.drop_front(flag.starts_with("--") ? 1 : 0);
    if (llvm::is_contained({"-Bstatic", "-static", "-dn", "-non_shared"}, flag))
      isStatic.back() = true;
    if (llvm::is_contained({"-Bdynamic", "-dy", "-call_shared"}, flag))
      isStatic.back() = false;
    if (flag == "-push-state")
      isStatic.push_back(isStatic.back());
    if (flag == "-pop-state" && isStatic.size() > 1)
      isStatic.pop_back();
  }

  void addLibrary(llvm::StringRef name) {
    if (!isStatic.back())
      named.push_back("-l" + name.str());
  }

  /// A stack, of whether `-l` finds only archives.
  std::vector<bool> isStatic = {false};
};

std::optional<Binary> search(const std::string &file, const std::vector<std::string> &folders) {
  for (const std::string &folder : folders)
    if (std::optional<Binary> found = readBinary(folder + "/" + file))
      return found;
  return std::nullopt;
}

std::optional<Binary> readNamed(llvm::StringRef argument, const std::vector<std::string> &folders) {
  if (argument.consume_front("-l:"))
    return search(argument.str(), folders);
  if (!argument.consume_front("-l"))
    return readBinary(argument.str());
  // An archive hides the shared libraries of later folders.
  for (const std::string &folder : folders) {
    std::string stem = folder + "/lib" + argument.str();
    if (std::optional<Binary> found = readBinary(stem + ".so");
        found || llvm::sys::fs::exists(stem + ".a"))
      return found;
  }
  return std::nullopt;
}

} // namespace

std::optional<Binary> readBinary(const std::string &path) {
  Binary binary{path, llvm::sys::path::filename(path).str()};
  bool isBinary = withElf(path, [&](const Elf &elf) {
    for (const Elf::Elf_Shdr &section : valueOrEmpty(elf.sections()))
      if (section.sh_type == llvm::ELF::SHT_DYNAMIC)
        readDynamic(elf, section, binary);
      else if (valueOrEmpty(elf.getSectionName(section)) == llvm::StringRef(frontend::unitSection))
        readUnits(elf, section, binary);
  });
  return isBinary ? std::optional(std::move(binary)) : std::nullopt;
}

std::vector<Binary> readLink(const std::string &output, const std::vector<std::string> &arguments) {
  std::optional<Binary> first = readBinary(output);
  if (!first)
    return {};
  LibraryArguments given(arguments, output);
  std::vector<Binary> named;
  for (const std::string &argument : given.named)
    if (std::optional<Binary> library = readNamed(argument, given.folders)) {
      library->droppedArgument = argument;
      named.push_back(std::move(*library));
    }

  // Breadth first, as the loader goes.
  std::vector<Binary> binaries = {std::move(*first)};
  std::set<std::string> seen;
  for (size_t i = 0; i < binaries.size(); ++i)
    for (const std::string &needed : std::vector(binaries[i].needed)) {
      std::string name = llvm::sys::path::filename(needed).str();
      if (!seen.insert(name).second)
        continue;
      auto known = std::ranges::find(named, name, &Binary::name);
      std::optional<Binary> library = known != named.end() ? *known
                                      : name != needed     ? readBinary(needed)
                                                           : std::nullopt;
      for (const auto *folders : {&binaries[i].runPaths, &given.runPaths, &given.folders})
        if (!library)
          library = search(name, *folders);
      if (library) {
        library->droppedArgument.clear();
        binaries.push_back(std::move(*library));
      }
    }
  for (Binary &library : named)
    if (seen.insert(library.name).second)
      binaries.push_back(std::move(library));
  if (llvm::any_of(binaries, hasAwaitingRegions))
    llvm::for_each(binaries, readSymbols);
  return binaries;
}

} // namespace aclang::driver

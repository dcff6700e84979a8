"""Times generated nests, and keeps the results so that a later run can go on from them."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tqdm import tqdm

from .generate import Generator
from .nest import SIZES
from .tools import TrainingError, advise, execute

HOST = "host"
VARIANTS = 3
ROUNDS = 2
LEVELS = {"all": 80, "vectorize": 3, "stripmine": 3, "tile": 4, "none": 10}


@dataclass
class Timings:
    """Of one nest. They hold its source and no features, so they outlast a change to either."""

    number: int
    device: str
    source: str
    flags: list[str]
    size_lists: list[dict[str, int]]
    # By the description of a variant: the seconds of one execution, for the first few sizes.
    seconds: dict[str, list[float]] = field(default_factory=dict)


class Trial:
    def __init__(self, number: int, aclang: Path, folder: Path) -> None:
        """Builds the program and its kernels. Several can do that at once."""
        chance = random.Random(number)
        self.nest = Generator(chance).run()
        self.folder = folder / str(number)
        self.folder.mkdir(exist_ok=True)
        source, size_lists = self.nest.source(), self.nest.size_lists(chance)
        flags = [f"-fopt-poly={chance.choices(list(LEVELS), list(LEVELS.values()))[0]}"]
        advice = advise(aclang, source, flags, size_lists[:1])
        if not advice["loops"]:
            raise TrainingError(f"the advisor leaves nest {number} alone: {advice['left_alone']}")
        self.timings = Timings(number, advice["device"], source, flags, size_lists)
        # The order must not depend on the model that the advisor has now.
        sources = dict(
            sorted((v["description"], v["source"]) for v in advice["loops"][0]["variants"])
        )
        chosen = chance.sample(list(sources), min(VARIANTS, len(sources)))
        self.versions = {name: sources[name] for name in chosen} | {HOST: source}
        self._build(aclang)
        self._run("--build-only")

    def _build(self, aclang: Path) -> None:
        text = ""
        for number, source in enumerate(self.versions.values()):
            text += f"#define nest nest{number}\n#define run run{number}\n{source}"
            text += "#undef nest\n#undef run\n"
        names = "".join(f"run{number}, " for number in range(len(self.versions)))
        text += f"double (*const versions[])(const int *, void **) = {{{names}0}};\n"
        (self.folder / "nest.c").write_text(text)
        flags = ["-O3", "-fopenmp-targets=spir64", "--kernel-formats=source", *self.timings.flags]
        sources = [self.folder / "nest.c", Path(__file__).with_name("timer.c")]
        execute([aclang, "-w", *flags, *sources, "-lm", "-o", self.folder / "nest"])

    def _run(self, *arguments: str) -> str:
        arrays = self.nest.arrays
        words: list[object] = [len(arrays), "".join(array.element[0] for array in arrays)]
        for sizes in self.timings.size_lists:
            words += [sizes[size] for size in SIZES] + [array.count(sizes) for array in arrays]
        environment = {
            "ACLANG_CACHE_DIR": str(self.folder / "cache"),
            "POCL_CACHE_DIR": str(self.folder / "pocl"),
            "ACLANG_WAIT": "always",
            "OMP_TARGET_OFFLOAD": "mandatory",
        }
        return execute([self.folder / "nest", *arguments], " ".join(map(str, words)), environment)

    def time(self) -> None:
        """Keeps the least of this and earlier rounds, since noise only adds."""
        for line in self._run().splitlines():
            version, position, seconds = line.split()
            known = self.timings.seconds.setdefault(list(self.versions)[int(version)], [])
            index = int(position)
            known[index : index + 1] = [
                min([float(seconds) / self.nest.steps, *known[index : index + 1]])
            ]


def load(path: Path) -> list[Timings]:
    """Drops the half line that an interrupted run may have left."""
    text = path.read_text() if path.exists() else ""
    whole = text[: text.rfind("\n") + 1]
    if whole != text:
        path.write_text(whole)
    try:
        return [Timings(**json.loads(line)) for line in whole.splitlines()]
    except (TypeError, ValueError) as error:
        raise TrainingError(f"{path} is damaged: {error}") from error


def collect(count: int, aclang: Path, folder: Path, cores: int) -> list[Timings]:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "timings.jsonl"
    timed = load(path)
    device = advise(aclang, "", [], [])["device"]
    if not device:
        raise TrainingError("there is no OpenCL device")
    if timed and timed[0].device != device:
        raise TrainingError(f"{path} is for {timed[0].device}; give another --work folder")
    missing = sorted(set(range(count)) - {timings.number for timings in timed})
    batch = 4 * cores
    with (
        tqdm(desc="timing", unit="nest", total=count, initial=count - len(missing)) as progress,
        ThreadPoolExecutor(cores) as pool,
    ):
        for first in range(0, len(missing), batch):
            numbers = missing[first : first + batch]
            trials = list(pool.map(lambda number: Trial(number, aclang, folder), numbers))
            for trial in trials * ROUNDS:
                trial.time()
            with path.open("a") as file:
                for trial in trials:
                    file.write(json.dumps(asdict(trial.timings)) + "\n")
                    timed.append(trial.timings)
                    shutil.rmtree(trial.folder)
            progress.update(len(trials))
    return [timings for timings in timed if timings.number < count]

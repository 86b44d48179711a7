"""Where `emocore export` puts its ELAN files. Nothing is written until every one of them can be."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from emocore.analysis.people import People
from emocore.analysis.recordings import Recording
from emocore.core.measures import Measure
from emocore.errors import UsageError
from emocore.files import staged
from emocore.media.facts import Media
from emocore.outputs.destinations import writing
from emocore.outputs.elan import Tiers, file_names, video_of

logger = logging.getLogger(__name__)


def export_elan(
    recordings: Iterable[Recording],
    output: Path,
    *,
    measures: Mapping[str, Measure],
    people: People | None,
    media: Mapping[str, Media],
    folders: Sequence[Path],
    overwrite: bool,
) -> list[Path]:
    """`output` is one video's .eaf file, or a folder. Videos are sought in `folders`."""
    is_file = output.suffix.lower() == ".eaf"
    if not output.parent.is_dir():
        raise UsageError(f"Cannot write {output}: there is no folder {output.parent}. Make it first.")
    if is_file:
        _check_free(output, overwrite)
    elif not output.is_dir() and (output.suffix or output.exists()):
        raise UsageError(f"{output} is neither an .eaf file nor a folder. Use -o FILE.eaf or -o FOLDER.")
    videos: list[Tiers] = []
    for recording in recordings:
        tiers = Tiers(recording, measures, people.names_of(recording.source) if people else ())
        if recording.error:
            logger.warning("%s: %s", "Partly exported" if recording.is_video else "Not exported", recording.error)
        videos += [tiers] * recording.is_video
        if is_file and len(videos) > 1:
            raise UsageError(
                f"An ELAN file is about one video, and these results hold {videos[0].source}, {tiers.source} and "
                f"perhaps more. Use -o {output.with_suffix('')} for a folder with a file each, or add --video NAME."
            )
    if not videos:
        raise UsageError("These results hold no video, and ELAN annotates only those.")
    for column in (column for column in measures if all(column in one.untold for one in videos)):
        logger.warning("No frame tells %s, so it gets no tier. Was the run's --fps too low?", column)
    files = [output] if is_file else [output / name for name in file_names([one.source for one in videos])]
    with writing(output), ExitStack() as stack:
        for file in files:
            _check_free(file, overwrite)
        files[0].parent.mkdir(exist_ok=True)
        for tiers, file in zip(videos, files, strict=True):
            video = video_of(tiers.source, folders, media.get(tiers.source))
            tiers.save(stack.enter_context(staged(file.resolve())), file, video)
    return files


def _check_free(file: Path, overwrite: bool) -> None:
    if file.exists() and not file.is_file():
        raise UsageError(f"{file} cannot be replaced by an ELAN file. Choose another -o.")
    if file.exists() and not overwrite:
        raise UsageError(f"{file} exists, and may hold your own annotations. Add --overwrite, or choose another -o.")

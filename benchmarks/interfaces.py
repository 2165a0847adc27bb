"""Each feature through Python and the command line, on a small input and a large one."""

from benchmarks.generated import WIKIPEDIA, write
from benchmarks.timing import command, duration, median, row, timed, within
from grmd_gui import load_dataset, load_model, save_model, train
from grmd_gui.common.guard import Guard
from grmd_gui.reports import catalogue
from grmd_gui.reports.writing import export_figure
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.entries import entries_for
from grmd_gui.studies.protocol import Protocol


def run(folder):
    within("`grmd --help`", command("--help"))
    within("`grmd evaluate sample`, empty cache", command("evaluate", "sample"))
    sources, model = ("sample", write(WIKIPEDIA, folder, seed=1)), folder / "model.grmd"

    def each(title, seconds):
        row(
            f"{title}: sample; Wikipedia shape",
            "; ".join(duration(seconds(source)) for source in sources),
        )

    for words in (
        ["info"],
        ["evaluate"],
        ["evaluate", "--method", "calibrated"],
        ["compare", "--methods", "all"],
        ["tune"],
    ):
        each(f"`grmd {' '.join(words)}`", lambda source, w=words: command(w[0], source, *w[1:]))
    each("`grmd evaluate --export`", lambda source: command("evaluate", source, "--export", folder))
    each("`grmd figures`", lambda source: command("figures", source, "-o", folder))
    each("`grmd train`", lambda source: command("train", source, "-o", model))

    datasets = {source: load_dataset(source) for source in sources}
    models = {source: train(dataset) for source, dataset in datasets.items()}
    each("`load_dataset`", lambda source: median(lambda: load_dataset(source)))
    each("`train`", lambda source: timed(lambda: train(datasets[source]))[0])
    each("`save_model`", lambda source: median(lambda: save_model(models[source], model)))
    each(
        "`load_model`",
        lambda source: save_model(models[source], model) or median(lambda: load_model(model)),
    )
    figures = {
        s: catalogue.figure(Analysis(d, entries_for("grmd"), Protocol()), "pr")
        for s, d in datasets.items()
    }
    each(
        "Export a figure",
        lambda source: median(
            lambda: export_figure(figures[source], folder / "pr.pdf", Guard()), 3
        ),
    )
    within(
        "`Model.search` on the sample",
        median(lambda: models["sample"].search(datasets["sample"], text="cat")),
    )
    save_model(models["sample"], model)
    within(
        "`grmd search sample --model`",
        command("search", "sample", "--model", model, "--text", "cat"),
    )

"""The parts of the window's state, wired together. Each knows only those made before it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from grmd_gui.features.downloading import DownloadNeeded, downloads
from grmd_gui.methods.core.method import Method
from grmd_gui.models.added import Added
from grmd_gui.ui.state.browser import Browser
from grmd_gui.ui.state.disk import DiskWatch
from grmd_gui.ui.state.editor import Editor
from grmd_gui.ui.state.history import History
from grmd_gui.ui.state.jobs import Job, Loop
from grmd_gui.ui.state.loader import Loader
from grmd_gui.ui.state.memory import Memory
from grmd_gui.ui.state.mending import Mending
from grmd_gui.ui.state.messages import Messages
from grmd_gui.ui.state.opener import Opener
from grmd_gui.ui.state.opening import Opened, first_request
from grmd_gui.ui.state.peeking import Looks, Peeking
from grmd_gui.ui.state.readying import Readying
from grmd_gui.ui.state.reviewer import Reviewer
from grmd_gui.ui.state.roster import Roster, own_methods
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.views import Ranker, Request


class State:
    def __init__(self, loop: Loop) -> None:
        self.messages = Messages()
        self.jobs = loop.queue()  # long ones, which sliders neither wait for nor cancel
        self.session = Session(loop, self.messages)
        self.readying = Readying(loop, self.session)
        self.browser = Browser(self.session)
        self.roster = Roster()
        self.editor = Editor(self.session, self.roster)
        self.history = History(self.session)
        self.peeking = Peeking(self.session, self.editor)
        self.loader = Loader(loop, self.session)
        self.memory = Memory(loop, self.session, self.history, self.peeking, self.messages)
        self.opener = Opener(loop, self.session, self.memory, self.messages)
        self.disk = DiskWatch(loop, self.session, self.opener, self.messages)
        self.mending = Mending(loop, self.session, self.messages)
        self.reviewer = Reviewer(loop, self.jobs, self.session, self.mending, self.messages)
        self.disk.looking.connect(self.mending.look)
        self.opener.opened.connect(self._begin)
        self.opener.model_opened.connect(self._use_model)

    def run(self, title: str, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """Queue a long job."""
        failed = partial(self.messages.report, retry=partial(self.run, title, work, done))
        self.jobs.submit(Job(title, work, done, failed))

    def add_own(self, name: str, file: str) -> None:
        """Offer a Python file's methods, or a file's results under `name`; and show the first."""
        before = self.session.request

        def work() -> list[type[Method]]:
            methods = own_methods(name, file)
            if before.workspace and issubclass(methods[0], Added) and not methods[0].is_per_split():
                on_test = replace(before.protocol, split="test")  # a misfit fails here
                before.workspace.evaluation(methods[0](), on_test, before.direction)
            return methods

        def done(methods: list[type[Method]]) -> None:
            self.roster.add(methods)
            if issubclass(methods[0], Added) and methods[0].is_per_split():
                self.messages.say(f"Added {name}, for the Compare tab's random splits.")
            else:
                self.editor.set_method(methods[0].name)

        self.run(f"Adding {Path(file).name}", work, done)

    def make_up_lack(self) -> None:
        """The user agrees to the download that the view lacks, or wants another try."""
        view, workspace = self.session.view, self.session.workspace
        if not view or not workspace:
            return
        if isinstance(view.lack, DownloadNeeded):
            downloads.allow(view.lack.place)
        workspace.failures.clear()
        if workspace.lack:
            self.opener.refresh()
        else:
            self.session.change()

    def start_afresh(self) -> None:
        """Return to the defaults, and forget what Test has shown."""
        if workspace := self.session.workspace:
            self.session.queue.replace(None)
            self.browser.trail, self.peeking.looks = [], Looks(since=time.time())
            self.editor.clear(settings_too=True)
            first, protocol = first_request(workspace), self.session.request.protocol
            protocol = replace(protocol, split=first.protocol.split)
            self.session.change(
                ranker=first.ranker,
                pinned=first.pinned,
                protocol=protocol,
                query=None,
                right=(),
                wrong=(),
            )
            self.history.changed.emit()

    def _begin(self, opened: Opened, request: Request) -> None:
        self.memory.remember()  # the dataset that is being left
        self.memory.note(opened.view.dataset.source, is_dataset=True)
        self.browser.trail, self.disk.saved = [], None
        self.editor.clear()
        self.history.runs, self.peeking.looks = opened.runs, opened.looks
        earlier = self.session.workspace
        if earlier and earlier.dataset.source != opened.view.dataset.source:
            self.roster.drop_results()
        rankers = [*(run.ranker for run in opened.runs), request.ranker]
        self.roster.add([*(ranker.settings.method for ranker in rankers), *opened.added])
        if opened.view.evaluation or request.ranker.model:
            self.history.record(request.pinned or request.ranker)
        self.session.begin(opened.view, request)
        self.history.changed.emit()

    def _use_model(self, ranker: Ranker) -> None:
        assert ranker.path
        self.memory.note(str(ranker.path))
        self.browser.set_protocol(split="test")  # it has seen its validation items
        self.editor.use(ranker)
        if not self.session.workspace:
            self.messages.say(f"{ranker.path.name} is open. Now open the data to search with it.")

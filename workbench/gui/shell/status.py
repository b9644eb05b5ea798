"""The status bar: what is open, and what is being worked on."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.gui.state.jobs import ACTIONS, Job, JobRunner
from workbench.gui.widgets.builders import ElidedLabel, button, frame, hbox, label, named

# Work that ends sooner than this never flashes a progress bar.
PATIENCE_SECONDS = 0.25
STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self._shown: Job | None = None
        self.summary, self.kept = ElidedLabel(look="hint"), ElidedLabel(look="hint")
        self.activity = label(look="hint")
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedWidth(140)
        self.cancel = button("Cancel", self._cancel, "link")
        self.work = frame(hbox(self.activity, self.bar, self.cancel))
        self.work.hide()
        line = frame(hbox(self.summary, ..., self.work, self.kept, spacing=16, margins=(10, 0)))
        line.setFixedHeight(24)
        self.addPermanentWidget(line, 1)
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._refresh)
        self._ticker.timeout.connect(self._move_bar)
        jobs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        jobs = [job for job in self._jobs.jobs if not job.stale]
        if not jobs:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()
        slow = [job for job in jobs if time.monotonic() - job.started > PATIENCE_SECONDS]
        # What the user asked for comes before the checks, which run by themselves.
        self._shown = job = min(
            slow, key=lambda j: (j.lane == "scan", j.lane != ACTIONS), default=None
        )
        self.work.setVisible(job is not None)
        if job:
            self.activity.setText("Stopping…" if job.cancelled else f"{job.title}…")

    def _move_bar(self) -> None:
        """Setting a progress bar's value repaints at once, so only the timer does it."""
        if job := self._shown:
            self.bar.setRange(0, STEPS if job.share_done else 0)
            self.bar.setValue(round(STEPS * (job.share_done or 0)))

    def _cancel(self) -> None:
        if self._shown:
            self._shown.cancelled = True
            self._refresh()

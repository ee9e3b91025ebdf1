"""What one worker may use. A step is one case, one statement of a notebook or one import."""

from dataclasses import dataclass

MB = 1 << 20


@dataclass(frozen=True)
class Limits:
    # Processor time and time asleep: a busy machine adds to neither.
    step_seconds: float = 2
    step_waiting_seconds: float = 10
    waiting_seconds: float = 60
    # Only a starved worker gets this far, so it is tried again, and never loses a mark by it.
    clock_seconds: float = 600
    memory: int = 256 * MB  # beyond what the course's libraries take
    address_space: int = 768 * MB
    threads: int = 100
    open_files: int = 128
    file_size: int = 16 * MB
    disk: int = 64 * MB
    files: int = 1000

    @property
    def processor_seconds(self) -> float:
        return 15 * self.step_seconds

"""The page's words for the project's terms."""

from rotstift.messages import Message
from rotstift.project.grading.decisions import Act
from rotstift.project.queues import Queue
from rotstift.records import Source

SOURCES = {
    Source.RATER: Message("rater"),
    Source.GROUP: Message("confirmed as a group"),
    Source.CARRIED: Message("carried over"),
    Source.INFERRED: Message("inferred"),
    Source.AUTOMATIC: Message("scored automatically"),
    Source.PLATFORM: Message("marked by the platform"),
    Source.KEY: Message("by the key"),
    Source.BLANK: Message("blank"),
    Source.UNGRADED: Message("ungraded"),
}
ACTS = {
    Act.GRADE: Message("graded"),
    Act.GROUP: Message("confirmed as a group"),
    Act.SECOND: Message("rated blind"),
    Act.AUDIT: Message("graded in an audit"),
    Act.SETTLE: Message("decided"),
    Act.UNSURE: Message("put off as unsure"),
    Act.PULL_OUT: Message("pulled out of its group"),
    Act.APART: Message("spelling pulled out"),
    Act.REJOIN: Message("own grade removed"),
    Act.OVERRULE: Message("set the earlier decisions aside"),
    Act.TRANSCRIBE: Message("corrected the transcript"),
    Act.UNDO: Message("took it back"),
}
QUEUES = {
    Queue.AUDIT: Message("Audit"),
    Queue.UNSURE: Message("Put off as unsure"),
    Queue.SECOND: Message("Sample rated twice"),
    Queue.CONFLICTS: Message("Raters disagree"),
    Queue.OUTDATED: Message("Needs another look"),
    Queue.SPELLINGS: Message("New spellings"),
    Queue.PLACEMENT: Message("Near a cut score"),
    Queue.DOUBTFUL: Message("Doubtful automatic scores"),
}
QUEUE_HINTS = {
    Queue.AUDIT: Message("A random answer. Its present grade is hidden, so that yours is independent."),
    Queue.UNSURE: Message("A rater was unsure about this answer, and left it to be decided."),
    Queue.SECOND: Message("Two raters grade this answer without seeing each other's decision."),
    Queue.CONFLICTS: Message("Your grade settles it. The earlier decisions stay on record."),
    Queue.OUTDATED: Message("The scale or rubric has changed since this answer was graded."),
    Queue.SPELLINGS: Message("A latecomer spelt this answer in a way that no rater has seen."),
    Queue.PLACEMENT: Message("The grade of this answer could move a learner to another level."),
    Queue.DOUBTFUL: Message("The least certain come first. The target does not need them all."),
}

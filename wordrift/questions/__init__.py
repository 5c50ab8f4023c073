"""The questions and edits as users meet them: names, options, defaults and help. `wordrift.query` answers them.

`--help` reads these modules, so each method imports its answer, and NumPy with it, only when it is called.
"""

from wordrift.questions.change import ChangeQuestions
from wordrift.questions.clusters import ClusterQuestions
from wordrift.questions.concreteness import ConcretenessQuestions
from wordrift.questions.declare import questions_of
from wordrift.questions.edits import Editing
from wordrift.questions.lexis import LexisQuestions
from wordrift.questions.similar import SimilarityQuestions
from wordrift.questions.words import WordQuestions


class Questions(
    WordQuestions,
    LexisQuestions,
    ChangeQuestions,
    ClusterQuestions,
    SimilarityQuestions,
    ConcretenessQuestions,
    Editing,
):
    pass


TOPICS = Questions.__bases__
QUESTIONS = {question.name: question for topic in TOPICS for question in questions_of(topic)}

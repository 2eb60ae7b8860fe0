"""Every number by which the search and the quoting judge, with its reason.

A grade is in log-odds, against "none of these passages answers". Sizes are in bytes of UTF-8,
which say about as much in either language. The fitted weights are in `scoring.py`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Candidates
    depth: int = 40  # Hits taken by keywords, and by meaning. Deeper ones are almost never right.
    candidates: int = 30  # Kept of those for a question.
    hits_per_extra_query: int = 8  # Reranking is the slow part, so other queries bring fewer.
    # Keywords weigh by the share of the question's words in their best hit, to this power.
    # With half of the words, the keyword ranking is mostly chance.
    keyword_power: float = 2.0
    crowding: float = 0.9  # A matching title would fill the list from one document.
    crowd: int = 3  # After so many hits from a document, it is marked down no further.
    parts_of_a_table: int = 4  # Any more of one long table come after all other hits.
    long_file: int = 100  # Passages. A shorter file is about its name throughout.
    leading: int = 10  # A hit that another query found is ranked just behind so many.

    # Grading
    most_graded_at_first: int = 9
    graded_for_a_survey: int = 3  # Within one document, the search's order is nearly right.
    graded_for_a_cell: int = 8  # So that there are other sections to choose from.
    grading_step: int = 4
    most_graded: int = 13  # Below that rank, the reranker lifts more wrong hits than right ones.
    clear_winner: float = 1.0  # A grade that ends the grading.
    read_closely: int = 2  # The best passages also have each sentence scored.
    worth_reading: float = 1.2  # How far behind the best such a passage may be.
    lowest_median_logit: float = (
        -5.0
    )  # Lower only means that the library has little on the subject.
    usual_rival: float = -1.5  # In a small library, a lead over nothing at all proves little.
    high_grade: float = 2.0  # Above it are as many near misses as answers.
    widest_lead: float = 3.0  # A larger lead over the next section makes an answer no surer.

    most_with_a_literal: int = 3  # In more hits than this, quoted words single nothing out.

    # Other wordings. A passage that they find must also suit the question as it was asked, or a
    # new topic would be answered with whatever answered the turn before.
    share_of_wording: float = 0.6
    share_of_a_models_wording: float = 0.4  # A weak model drifts to what the library does hold.
    most_graded_per_wording: int = 5
    # Score offsets for a later question: searched alone, and joined to the previous question.
    follow_up_biases: tuple[float, float] = (-1.5, 0.5)  # If it has a pronoun or the like.
    chosen_document: float = 1.5  # In place of the words that named it, which no longer match.
    repeated_answer: float = -2.0  # The earlier question's words would lead back to its answer.
    new_topic_biases: tuple[float, float] = (0.0, -0.7)

    # Second hops
    passages_to_follow: int = 2
    hops_per_query: int = 2
    most_names: int = 8
    fewest_left_open: int = 2  # Words of the question, for strong evidence to count as partial.
    least_left_open: float = 0.15  # The same, as a share of their weight.
    # By `Lead.firmness`. Among many loose pairs one scores well by chance.
    link_grades: tuple[float, ...] = (-0.5, -0.5, 1.0, 1.0)
    lesser_hop: float = 1.0  # All hops from one passage share the credit for it.

    # Sections
    context_window: int = 1500  # A screenful: enough for a rule with its exceptions.
    longest_source: int = 3000  # Of a document that a chat model reads in order.
    reading: int = 2000  # Of a place that was asked for.
    most_related: int = 4
    least_related: float = 0.03  # A section with less chance is not worth a look.

    # Quotations. A list or a listing that belongs to the words is shown whole, however long.
    first_quote: int = 800
    brief_quote: int = 200  # For one document of many.
    cell_quote: int = 1000  # A whole clause, as an exception without its rule would mislead.
    later_quote: int = 550
    each_end_of_a_hop: int = 290
    before_the_highlight: int = 450  # So that the answer is on the first screen.
    short_reply: int = 1200  # To a question in a heading. It often opens with the main point.
    short_rest: int = (
        400  # Of a context window. Its last lines often hold the cure or the exception.
    )
    gap_worth_filling: int = 300
    room_for_more: int = 1400
    most_quotes: int = 3
    document_margin: float = 1.0  # How far behind the best a document may be, and still be named.
    # How far behind the best a passage or a sentence may be, and still be quoted.
    passage_margin: float = 1.5
    toss_up: float = 0.8
    sentence_margin: float = 2.6
    lowest_rival: float = -1.0
    clear_sentence: float = 1.5  # The lead that a sentence needs to be set in bold.
    # A sentence's merit: its logit, its share of the question's words, and its passage's grade.
    sentence_merit: tuple[float, float, float] = (0.4, 1.5, 0.8)

    # Approved answers are ranked by their questions' cosines, and the share of words in common.
    approved_text: float = 0.4  # The share of the answer itself in those cosines.
    approved_words: float = 0.03
    least_approved: float = 0.8  # Below it, one is not worth suggesting.

    # Conflicting sources
    same_wording: float = 0.6  # Share of words in common, for two figures to be of one thing.
    disagreeing_margin: float = 2.5  # How far behind the best a disagreeing passage may be.
    longest_notice: int = 12  # Passages. A longer document that cites a rule does not amend it.


TUNING = Tuning()

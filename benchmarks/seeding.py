"""Label most of a study in bulk, leaving the rows as its three judges would have left them."""

from typing import Any

# One item in ten is disputed. The others are unanimous, for one label or the other.
AGREED_LABEL = "CASE WHEN position % 3 = 0 THEN 'SUBJ' ELSE 'OBJ' END"
IS_DISPUTED = "position % 10 = 9"


def label_in_bulk(cursor: Any, study_id: int, up_to: int) -> None:
    """The study's three judges label each open item before this position. It must hold none."""
    judges = f"annotate_member WHERE study_id = {study_id} AND is_judging"
    items = f"annotate_item.study_id = {study_id} AND position < {up_to} AND votes = 0"
    cursor.execute(f"""
        INSERT INTO annotate_judgment (
            item_id, member_id, round_id, key, action, label, detail, is_unsure, comment, verb,
            guidelines_version, milliseconds, standing, created, is_current, in_agreement
        )
        SELECT annotate_item.id, judge.id, round_id, 'seeded-in-bulk', 'label',
            CASE WHEN {IS_DISPUTED} AND judge.id % 3 = annotate_item.id % 3 THEN 'OTHER'
                ELSE {AGREED_LABEL} END,
            '', false, '', '', 1, 2000, 'counted', CURRENT_TIMESTAMP, true, true
        FROM annotate_item CROSS JOIN (SELECT id FROM {judges}) AS judge WHERE {items}
    """)
    cursor.execute(f"""
        UPDATE annotate_item SET votes = 3, version = 3, free_slots = 0,
            needs_review = {IS_DISPUTED},
            status = CASE WHEN {IS_DISPUTED} THEN 'disputed' ELSE 'agreed' END,
            gold = CASE WHEN {IS_DISPUTED} THEN '' ELSE {AGREED_LABEL} END,
            gold_basis = CASE WHEN {IS_DISPUTED} THEN '' ELSE 'unanimous' END
        WHERE {items}
    """)
    cursor.execute(f"""
        UPDATE annotate_member SET label_count = {up_to}, handed_count = {up_to}
        WHERE id IN (SELECT id FROM {judges})
    """)
    cursor.execute(f"""
        UPDATE annotate_study SET vote_count = {3 * up_to}, finished_count = {up_to},
            review_count = {up_to // 10}, gold_count = {up_to - up_to // 10},
            revision = revision + 1
        WHERE id = {study_id}
    """)

"""People, corpora, studies, judging, adjudication, gold and jobs."""

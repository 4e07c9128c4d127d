import queue

from scanmend.app.gui.model.jobs import Jobs


def test_a_flood_of_progress_reaches_the_window_as_a_few_reports(tmp_path):
    def write(progress):
        for block in range(5000):
            progress(block / 5000, "Writing")
        progress(1.0, "Closing")

    calls, shown = queue.Queue(), []
    jobs = Jobs(tmp_path, calls.put, processes=False)
    jobs.start("files", write, title="Exporting")
    jobs.changed.connect(lambda: shown.extend(job.message for job in jobs.shown))
    while not jobs.idle:
        calls.get(timeout=30)()
    jobs.close()
    assert (shown[0], shown[-1]) == ("Writing", "Closing")
    assert len(shown) < 50

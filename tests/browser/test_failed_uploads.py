from playwright.sync_api import expect

from benchmarks.serving import MINDMERGE, serve
from mindmerge_core.model.teaching import teaching_cohort


def test_a_failed_upload_gets_one_line_that_goes_with_the_next_file(visit, tmp_path):
    # A limit on the size of the server's files stands in for a full disk.
    with serve(tmp_path, ["prlimit", "--fsize=8000000", *MINDMERGE]) as address:
        user = visit(f"{address}/cohort")
        alerts = user.page.get_by_role("alert")
        (large := tmp_path / "large.csv").write_text("age,aki\n" + "68,1\n" * 4_000_000)
        user.upload(large)
        expect(alerts).to_have_text(
            "The upload failed. The server's disk has no room for the file. Tell whoever runs the server."
        )
        teaching_cohort(200).to_csv(small := tmp_path / "ward.csv", index=False)
        user.page.route("**/upload_file/**", lambda route: route.abort(), times=1)
        user.upload(small)
        expect(alerts).to_contain_text("The connection to the server was lost")
        (picture := tmp_path / "ward.png").write_text("a picture")
        user.upload(picture)
        expect(alerts).to_contain_text("This kind of file can't be read here")
        user.upload(small)
        expect(user.page.get_by_role("tab", name="First rows")).to_be_visible()
        expect(user.page.get_by_text("The upload failed")).to_have_count(0)
    assert "Failed" not in (tmp_path / "server.log").read_text()

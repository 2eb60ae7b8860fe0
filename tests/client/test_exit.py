import subprocess
import sys


def test_a_program_that_never_closes_its_client_still_ends():
    program = "import citewise\nclient = citewise.connect()\nprint(client.documents())"
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, timeout=120, check=True
    )
    assert (done.stdout.strip(), done.stderr) == (b"[]", b"")

from baxter_push.cli.main import main

main(prog_name="baxter-push")

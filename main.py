"""Start Rigwatch. Spawned processes import this file again, so it imports nothing itself."""


def main() -> None:
    from cli.app import run

    run()


if __name__ == "__main__":
    main()

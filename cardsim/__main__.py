import sys


def main() -> None:
    try:
        from cardsim._frontends.cli.main import main as run

        run()
    except KeyboardInterrupt:  # Before or after the command, which has its own words for it.
        sys.exit(130)


if __name__ == "__main__":
    main()

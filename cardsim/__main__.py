from cardsim._frontends.cli.main import main

__all__ = ["main"]

if __name__ == "__main__":
    main()

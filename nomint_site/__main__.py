from nomint_site.entry import main

if __name__ == "__main__":
    main()
